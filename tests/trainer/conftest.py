import pytest
import torch


@pytest.fixture(autouse=True)
def seeded_on_one_thread(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    torch.set_num_threads(1)
    torch.manual_seed(0)
