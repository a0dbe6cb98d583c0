"""A release file of each format version opens whole."""

from pathlib import Path

from playcall.formats.releases import Candidate, Release


def test_format_1_opens_whole():
    content = (Path(__file__).parent / "stored/release.json").read_bytes()
    assert Release.from_bytes(content) == Release(4, Candidate(7, 0.05), rejected=(5,), previous=(1, 3))
