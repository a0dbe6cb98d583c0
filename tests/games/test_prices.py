import json

import pytest
from typer.testing import CliRunner

from playcall.cli import app
from playcall.errors import BadInput
from playcall.games.prices import ReadOptions, format_times, read_prices
from tests.games.playing import make

DAYS = ["2024-01-12", "2024-01-15"]
MINUTES = ["2024-01-12T09:30:00", "2024-01-12T09:31:00"]
BARS = [[1200, 1250.5, 1190, 1234.5], [1235, 1300, 1230, 1280]]
ONE, TWO = "1200,1250.5,1190,1234.5", "1235,1300,1230,1280"

EXPORTS = {
    "yahoo": (
        DAYS,
        "Date,Open,High,Low,Close,Adj Close,Volume\n2024-01-12,2400,2501,2380,2469,1234.5,7\n"
        f"2024-01-13,null,null,null,null,null,null\n2024-01-15,{TWO},1280,8\n",
    ),
    "yahoo page": (
        DAYS,
        "Date\tOpen\tHigh\tLow\tClose*\tAdj Close**\tVolume\n"
        "Jan 15, 2024\t1,235.00\t1,300.00\t1,230.00\t1,280.00\t1,280.00\t8\nJan 15, 2024\t0.24 Dividend\n"
        "Jan 12, 2024\t1,200.00\t1,250.50\t1,190.00\t1,234.50\t1,234.50\t7\n*Close price adjusted for splits.",
    ),
    "yfinance": (DAYS, f"Price,Open,High,Low,Close\nTicker,X,X,X,X\nDate,,,,\n2024-01-12,{ONE}\n2024-01-15,{TWO}"),
    "zoned days": (DAYS, f",open,high,low,close\n2024-01-12 00:00:00+09:00,{ONE}\n2024-01-15 00:00:00+09:00,{TWO}"),
    "metatrader 4": (MINUTES, f"2024.01.12,09:30,{ONE},7\r\n2024.01.12,09:31,{TWO},8\r\n"),
    "metatrader 5": (
        MINUTES,
        (
            "<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<TICKVOL>\n"
            f"2024.01.12,09:30:00,{ONE},7\n2024.01.12,09:31:00,{TWO},8"
        ).replace(",", "\t"),
    ),
    "dukascopy": (
        MINUTES,
        "Local time,Open,High,Low,Close,Volume\n"
        f"12.01.2024 10:30:00.000 GMT+0100,{ONE},7\n12.01.2024 10:31:00.000 GMT+0100,{TWO},8",
    ),
    "histdata": (MINUTES, f"20240112 093000,{ONE},0\n20240112 093100,{TWO},0".replace(",", ";")),
    "stooq": (
        MINUTES,
        f"<TICKER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>\nX,20240112,093000,{ONE}\nX,20240112,093100,{TWO}",
    ),
    "binance": (MINUTES, f"1705051800000,{ONE},7,1705051859999,1\n1705051860000,{TWO},8,1705051919999,1"),
    "title and unix times": (
        MINUTES,
        f"Minute bars, exported 2024-02-01\n\nunix,symbol,open,high,low,close\n1705051860,x,{TWO}\n1705051800,X,{ONE}",
    ),
    "nasdaq": (
        DAYS,
        'Date,Close/Last,Volume,Open,High,Low\n01/15/2024,"$1,280.00",8,$1235,$1300,$1230\n'
        '01/12/2024,"$1,234.50",7,$1200,$1250.50,$1190',
    ),
    "german": (
        DAYS,
        "Datum;Eröffnung;Hoch;Tief;Schlusskurs;\n12.01.24;1.200 €;1.250,50 €;1.190 €;1.234,50 €;\n"
        "15.01.24;1\xa0235 €;1.300 €;1.230 €;1.280 €;\n;;;;;",
    ),
    "spreadsheet": (
        DAYS,
        f',Prices,Prices,Prices,Prices\n"DATE", "OPEN", "HIGH", "LOW", "CLOSE"\n,USD,USD,USD,USD\n45303,{ONE}\n'
        f"45306,{TWO}\n45306,{TWO}\nTotal,2435,2550.5,2420,2514.5",
    ),
    "finrl": (DAYS, f",date,open,high,low,close,tic,day\n0,2024-01-12,{ONE},X,4\n1,2024-01-15,{TWO},X,0"),
    "weekdays beside times": (DAYS, f"tic,time,open,high,low,close,day\nX,2024-01-12,{ONE},4\nX,2024-01-15,{TWO},0"),
    "unnamed times": (MINUTES, f"Date,Open,High,Low,Close\n# UTC\n2024-01-12,09:30,{ONE}\n2024-01-12,09:31,{TWO}"),
    "unnamed last column": (DAYS, f"date,open,high,low,close,\n2024-01-12,{ONE},0\n2024-01-15,{TWO},1"),
    "row names": (DAYS, f'"Open","High","Low","Close"\n"2024-01-12",{ONE}\n"2024-01-15",{TWO}'),
    "all but the close adjusted": (
        DAYS,
        "Date,Open,High,Low,Close,Adj Close\n2024-01-12,1200,1250.5,1190,1254,1234.5\n"
        "2024-01-15,1235,1300,1230,1299,1280",
    ),
    "prefixed": (DAYS, f"Date,X.Open,X.High,X.Low,X.Close,X.Volume\n2024-01-12,{ONE},7\n2024-01-15,{TWO},8"),
}


@pytest.fixture
def read(tmp_path):
    def written_and_read(text, encoding="utf-8", **reading):
        (tmp_path / "X.csv").write_bytes(text.encode(encoding))
        return read_prices([tmp_path / "X.csv"], ReadOptions(**reading))

    return written_and_read


def closes(assets):
    return {name: series.bars[:, 3].tolist() for name, series in assets.items()}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("source", EXPORTS)
def test_every_export_gives_the_same_bars(read, source, encoding):
    times, text = EXPORTS[source]
    ((name, series),) = read(text, encoding).items()
    assert (name, format_times(series.times), series.bars.tolist()) == ("X", times, BARS)


@pytest.mark.parametrize(
    "spelling",
    [
        *("2024/1/31", "20240131", "31/01/2024", "1/31/24", "31-01-2024", "31-Jan-24", "31JAN2024", "2024年1月31日"),
        *('"Wednesday, January 31st, 2024"', "2024-01-31T00:00:00Z", "1/31/2024 12:00:00 AM", "202401310000"),
        *("1706659200", "1706659200.0", "1706659200000000", "1706659200000000000"),
    ],
)
def test_a_date_may_be_spelled_in_many_ways(read, spelling):
    assert format_times(read(f"Date,Close\n{spelling},5")["X"].times) == ["2024-01-31"]


@pytest.mark.parametrize(
    ("cell", "price"),
    [("1,23,456.5", 123456.5), ("CHF 1'234.50", 1234.5), ("R$ 1.234,5", 1234.5), ("1.2e-5", 1.2e-5), ("0,125", 0.125)],
)
def test_a_price_may_be_spelled_in_many_ways(read, cell, price):
    assert closes(read(f"Date;Close\n2024-01-31;{cell}")) == {"X": [price]}


def test_a_close_stands_in_for_the_prices_that_a_bar_lacks(read):
    assert read("close,date\n5,2024-01-12")["X"].bars.tolist() == [[5, 5, 5, 5]]
    assert read("date,open,close,adj close\n2024-01-12,8,10,5\n2024-01-15,,6,3")["X"].bars.tolist() == [
        [4, 5, 4, 5],
        [3, 3, 3, 3],
    ]


def test_a_bar_that_contradicts_itself_is_a_bad_row_unless_it_misses_narrowly(read):
    text = "Date,Open,High,Low,Close\n2024-01-12,100,101,99,101.5\n2024-01-15,100,101,99,110"
    with pytest.raises(BadInput, match=r"line 3: the open and close are not between .* high 101, low 99, close 110"):
        read(text)
    (series,) = read(text, skip_bad_rows=True).values()
    assert (series.bars.tolist(), series.skipped) == ([[100, 101, 99, 101.5]], 1)


def test_a_column_for_each_asset_may_have_its_own_calendar(read):
    assets = read("Date,C,msft,T,Note\n,$,$,$,\n2024-01-12,1,,3,checked\n2024-01-15,4,5,n/a,")
    assert closes(assets) == {"C": [1, 4], "MSFT": [5], "T": [3]}


def test_files_of_one_ticker_are_joined(tmp_path):
    (tmp_path / "feb.csv").write_text("Symbol,Date,Close\nA,2024-02-01,2\nB,2024-02-01,7")
    (tmp_path / "jan.CSV").write_text("Symbol,Date,Close\nA,2024-01-01,1")
    assert closes(read_prices([tmp_path])) == {"A": [1, 2], "B": [7]}


def test_an_option_settles_an_ambiguous_date(read):
    text = "Date,Close\n01/01/2024,5\n01/02/2024,6"
    with pytest.raises(BadInput, match=r'line 3: "01/02/2024" is ambiguous.*--dates day-first\|month-first'):
        read(text)
    assert format_times(read(text, dates="day-first")["X"].times)[-1] == "2024-02-01"
    assert format_times(read(text, dates="month-first")["X"].times)[-1] == "2024-01-02"
    assert format_times(read(text + "\n13/02/2024,7")["X"].times)[1] == "2024-02-01"


@pytest.mark.parametrize(
    ("cell", "time"),
    [
        ("2024-02-01 9:30 PM", "2024-02-01T21:30:00"),
        ("2024-02-01 01-PM", "2024-02-01T13:00:00"),
        ("2024-02-01 12pm", "2024-02-01T12:00:00"),
        ("2024-02-01 1 AM -05:00", "2024-02-01T06:00:00"),
        ("20240201 93000", "2024-02-01T09:30:00"),
        ("1. Februar 2024 09:30 GMT+0100", "2024-02-01T08:30:00"),
        ("01-Feb-60 09:30", "1960-02-01T09:30:00"),
        ("01/02/59 09:30", "2059-02-01T09:30:00"),
    ],
)
def test_a_time_is_read_as_it_was_meant(read, cell, time):
    assert format_times(read(f"Date,Close\n{cell},5", dates="day-first")["X"].times) == [time]


@pytest.mark.parametrize(
    "cell", ["01/13/2024", "2024-13-01", "32/01/24", "45-Jan-24", "Jan 2024", "24年1月2日", "12.5", "2024-01-15 13-AM"]
)
def test_a_date_is_never_completed_or_rearranged(read, cell):
    with pytest.raises(BadInput, match=r"line 3: .* is not a date"):
        read(f"Date,Close\n2024-01-12,5\n{cell},6", dates="day-first")


def test_an_option_overrules_the_detected_encoding(tmp_path):
    path = tmp_path / "X.csv"
    path.write_bytes("Дата;Ticker;Close\n12.01.2024;ГАЗП;5\n15.01.2024;ГАЗП;6".encode("cp1251"))
    printed = CliRunner().invoke(app, ["prices", str(path), "--encoding", "cp1251"]).stdout
    assert printed == "ГАЗП: 2 rows from 2024-01-12 to 2024-01-15, last close 6\n"
    assert make("Trading", prices=str(path), encoding="cp1251").unwrapped.market.names == ["ГАЗП"]
    with pytest.raises(BadInput, match=r"X\.csv: the text is not in utf-8"):
        read_prices([path], ReadOptions(encoding="utf-8"))


def test_an_option_settles_an_ambiguous_number(read):
    text = "Date;Close\n2024-01-12;998\n2024-01-15;1.002"
    with pytest.raises(BadInput, match=r'line 3: "1.002" could be 1.002 or 1002; pass --decimal point\|comma'):
        read(text)
    assert closes(read(text, decimal="comma")) == {"X": [998, 1002]}
    assert closes(read(text, decimal="point")) == {"X": [998, 1.002]}


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2024-01-15,5,0,1", "the close price 0 is not positive"),
        ("2024-01-15,-37.6,5,1", "the open price -37.6 is not positive"),
        ("2024-01-15,5,about 5,1", "the close 'about 5' is not a number"),
        ("2024-01-15,5,inf,1", "the close 'inf' is not a number"),
        ("2024-02-30,5,5,1", "'2024-02-30' is not a date"),
        ("2024-01-15,1,234.5,5,1", "it has 5 fields, but the table has 4"),
        ("2024-01-15,5,1", "it has 3 fields, but the table has 4"),
    ],
)
def test_a_bad_row_is_refused_by_its_line_or_skipped(read, row, message):
    text = f"Prices\n\nDate,Open,Close,Volume\n2024-01-12,4,4.5,1\n{row}\n2024-01-16,6,6.5,1"
    with pytest.raises(BadInput, match=f"X.csv: line 5: {message}.*--skip-bad-rows"):
        read(text)
    skipping = read(text, skip_bad_rows=True)
    assert (closes(skipping), skipping["X"].skipped) == ({"X": [4.5, 6.5]}, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("Ticker,Date,Close\nA,2024-01-12,1\nA.,2024-01-15,2", 'line 3: the ticker "A." is "A" further up'),
        ("Ticker,Date,Close\n<b>A</b>,2024-01-12,1", "line 2: '<b>A</b>' is not a ticker"),
        ("2024-01-12,#REF!,2,2,2\n2024-01-15,2,2,2,2", "line 1: the open '#REF!' is not a number"),
        ("Date,Close\n2024-01-12,108.765\n2024-01-15,about 108.7", "line 3: the close 'about 108.7' is not"),
        ("Date\tClose\n2024-01-12\t998\n2024-01-15\t1.002", "could be 1.002 or 1002"),
        ("Date,Close", "no rows of prices"),
        ("<html>Too many requests</html>", "no table of prices"),
        ("PK\x03\x04", "workbook or an archive"),
        ("Date,Open,Volume\n2024-01-12,1,2", 'line 1: the header has no "Close"'),
        ("Date,Close,Close\n2024-01-12,1,2", 'line 1: the header has more than one "Close"'),
        ("Päivä,Ylin,Alin,Avaus,Päätös\n2024-01-12,2,2,2,2", 'line 1: the header needs "Date" and "Close"'),
        ("1705051800,1190,1250,1200,1234,7", "line 1: the prices are not open, high, low and close"),
        ("Date,Close\n2024-01-12,1\n2024-01-12,2", "line 3: X has other prices for 2024-01-12.* on line 2"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(read, text, message):
    with pytest.raises(BadInput, match=message):
        read(text)


def test_the_command_prints_what_was_understood(tmp_path):
    (tmp_path / "X.csv").write_text(EXPORTS["yahoo"][1])
    printed = [CliRunner().invoke(app, ["prices", str(tmp_path / "X.csv"), *flag]).stdout for flag in (["--json"], [])]
    understood = {"rows": 2, "first": DAYS[0], "last": DAYS[1], "last_close": 1280, "adjusted": True, "skipped": 1}
    assert json.loads(printed[0]) == {"assets": {"X": understood | {"last_features": {}, "other_columns": ["Volume"]}}}
    assert (
        printed[1]
        == "X: 2 rows from 2024-01-12 to 2024-01-15, last close 1280 (adjusted), 1 skipped; other columns: Volume\n"
    )
