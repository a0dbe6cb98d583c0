import pytest

from tests.support.policies import write_adder


@pytest.fixture
def folder(tmp_path):
    for number in (1, 2, 3):
        write_adder(tmp_path / f"npc/{number}.onnx", gain=number)
    return tmp_path
