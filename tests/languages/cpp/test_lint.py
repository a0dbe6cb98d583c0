"""The compiler is the type checker: the build makes its warnings errors."""

import json
import sysconfig
from pathlib import Path

from tests.languages.builds import ROOT, run
from tests.languages.cpp.programs import CLIENT, HERE, build

SCRIPTS = Path(sysconfig.get_path("scripts"))
FOLDERS = (CLIENT, CLIENT / "playcall", CLIENT / "playcall/local", ROOT / "benchmarks/npcs", HERE)


def test_the_sources_are_formatted():
    sources = [path for folder in FOLDERS for path in folder.iterdir() if path.suffix in {".cc", ".h"}]
    assert sources
    run(SCRIPTS / "clang-format", "--dry-run", "--Werror", *sources)


def test_clang_tidy_finds_nothing():
    compiled = [entry["file"] for entry in json.loads((build() / "compile_commands.json").read_text())]
    sources = [path for path in compiled if not path.endswith(".pb.cc")]
    run(SCRIPTS / "clang-tidy", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", "-p", build(), *sources)
