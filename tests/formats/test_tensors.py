import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from playcall.errors import BadInput
from playcall.formats.tensors import DTYPES, decode, encode
from playcall.v1.tensor_pb2 import DATA_TYPE_FLOAT32, Tensor
from playcall_server.transport.responses import write_tensors


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("dtype", DTYPES.values())
def test_an_array_survives_the_wire_whatever_its_layout(dtype, plain):
    array = np.arange(6).reshape(2, 3).astype(dtype).T
    tensor = Tensor(**write_tensors({"x": array}, plain)[0])
    assert plain or tensor == encode("x", array)
    decoded = decode(Tensor.FromString(tensor.SerializeToString()))
    assert decoded.tolist() == array.tolist()
    assert decoded.dtype == (np.float64 if plain else dtype)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"values": [1], "data": b"1"}, "both"),
        ({"data": b"1234", "shape": [1]}, "known `dtype`"),
        ({"dtype": DATA_TYPE_FLOAT32, "data": b"123", "shape": [1]}, "3 bytes"),
        ({"values": [1, 2, 3], "shape": [2, 2]}, "3 elements"),
    ],
)
def test_a_malformed_tensor_is_explained(fields, words):
    with pytest.raises(BadInput, match=words):
        decode(Tensor(name="x", **fields))


@given(st.integers(0, 8), st.lists(st.sampled_from([0, 1, 2, 2**32 - 1]), max_size=70), st.binary(max_size=8))
def test_any_tensor_is_decoded_whole_or_refused(dtype, shape, data):
    try:
        array = decode(Tensor(dtype=dtype, shape=shape, data=data))
    except BadInput as error:
        assert "tensor" in str(error)
    else:
        assert (list(array.shape), array.tobytes()) == (shape, data)
