import subprocess
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_committed_stubs_match_the_protos(tmp_path):
    subprocess.run(["make", "stubs", f"STUBS={tmp_path}"], cwd=ROOT, check=True, capture_output=True)

    def stubs(folder):
        return {path.name: path.read_text() for path in (folder / "playcall/v1").glob("*_pb2*")}

    assert stubs(tmp_path)
    assert stubs(ROOT / "clients/python") == stubs(tmp_path), "run `make stubs`"
