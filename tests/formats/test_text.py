import random
import string

import pytest

from playcall.errors import BadInput
from playcall.formats.text import decode


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_short_random_token_is_read_exactly(encoding):
    draw = random.Random(0)
    alphabets = [string.hexdigits, string.ascii_letters + string.digits + "+/=-_", string.printable.strip()]
    tokens = ["".join(draw.choices(draw.choice(alphabets), k=draw.randint(1, 64))) for _ in range(200)]
    for token in [*tokens, "", "zO$^", "_Y+a4VYBX3+T", "`h\n"]:
        assert decode(token.encode(encoding)) == token


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("text", ["Datum;Eröffnung\r\n02.01.2024;1,50 €\r\n", "Date;Close\n2024-01-12;€5\n"])
def test_accents_and_the_euro_sign_are_read_exactly(encoding, text):
    assert decode(text.encode(encoding)) == text


def test_a_comment_in_another_code_page_leaves_the_rest_readable():
    assert decode("# 本番、サーバー\nsecret\n".encode("shift-jis")).endswith("\nsecret\n")


def test_a_given_encoding_overrules_detection():
    assert decode("Дата".encode("cp1251"), "cp1251") == "Дата"
    assert decode("Date".encode("utf-8-sig"), "utf-8") == "Date"


@pytest.mark.parametrize(
    ("encoding", "cause"), [("utf-8", "not in utf-8"), ("klingon", "not a text encoding"), ("hex", "not a text")]
)
def test_a_wrong_encoding_is_refused(encoding, cause):
    with pytest.raises(BadInput, match=cause):
        decode("é".encode("cp1252"), encoding)
