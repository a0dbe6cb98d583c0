"""Loading a model, where that depends on more than its bytes."""

import onnx
import pytest

from playcall.errors import BadInput, PolicyFailed
from playcall_server.engine import onnx_model
from playcall_server.engine.onnx_model import OnnxModel, load_model
from playcall_server.engine.runtime import Device, DeviceFailed
from tests.support.policies import write_recurrent


def test_external_weights_are_refused_even_in_their_own_folder(tmp_path, monkeypatch):
    path = write_recurrent(tmp_path / "policy.onnx")
    model = onnx.load(path)
    weights = model.graph.initializer[0]
    weights.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weights), weights.name))
    onnx.save(model, path, save_as_external_data=True, location="weights.data", size_threshold=0)
    assert (tmp_path / "weights.data").stat().st_size
    for folder in (tmp_path, tmp_path.parent):
        monkeypatch.chdir(folder)
        with pytest.raises(BadInput, match=r"its weights are in another file.*onnx\.save\(onnx\.load"):
            load_model(path.read_bytes(), Device.CPU)
    onnx.save(onnx.load(path), tmp_path / "whole.onnx")
    assert load_model((tmp_path / "whole.onnx").read_bytes(), Device.CPU).spec.noise_size == 4


def test_a_failure_on_cuda_is_told_from_a_faulty_file(policies, monkeypatch):
    def full_gpu(content, device, **options):
        if device == Device.CUDA:
            raise PolicyFailed("CUDA failure 2: out of memory")
        return OnnxModel(content, device, **options)

    monkeypatch.setattr(onnx_model, "has_cuda", lambda: True)
    monkeypatch.setattr(onnx_model, "OnnxModel", full_gpu)
    content = (policies / "adder.onnx").read_bytes()
    assert load_model(content, Device.AUTO).device == "cpu"
    with pytest.raises(DeviceFailed, match="out of memory"):
        load_model(content, Device.CUDA)
    with pytest.raises(BadInput, match="not an ONNX model"):
        load_model(content[:100], Device.CUDA)
