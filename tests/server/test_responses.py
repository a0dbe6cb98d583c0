import numpy as np
from google.protobuf import json_format
from hypothesis import given
from hypothesis import strategies as st

from playcall.formats.tensors import DTYPES, encode
from playcall.v1 import policy_service_pb2 as wire
from playcall_server.engine.calls import StepReply
from playcall_server.transport.responses import write_play, write_step, write_unary

SHAPES = st.lists(st.sampled_from([1, 2, 9]), max_size=2)
SPACES = st.dictionaries(st.text(max_size=4), st.tuples(st.sampled_from(list(DTYPES.values())), SHAPES), max_size=3)
UINT32 = st.sampled_from([0, 1, 128, 2**32 - 1])


@given(
    request_id=st.integers(0, 2**64 - 1),
    actions=SPACES,
    outputs=SPACES,
    files=st.lists(st.tuples(UINT32, UINT32), min_size=1, max_size=2),
    copies=st.sampled_from([1, 3, 200]),
)
def test_a_steps_response_is_what_protobuf_itself_would_write(request_id, actions, outputs, files, copies):
    versions, prefixes = (list(column) * copies for column in zip(*files, strict=True))
    random = np.random.default_rng(0)

    def arrays(spaces):
        return {
            name: np.asfortranarray(random.integers(3, size=(len(versions), *shape)), dtype)
            for name, (dtype, shape) in spaces.items()
        }

    reply = StepReply(arrays(actions), arrays(outputs), versions, [], prefixes)
    step = wire.StepResponse(
        actions=[encode(*named) for named in reply.actions.items()],
        outputs=[encode(*named) for named in reply.outputs.items()],
        versions=versions,
        digest_prefixes=prefixes,
    )
    expected, written = wire.PlayResponse(id=request_id, step=step), write_step(reply, plain=False, draining=False)
    assert write_unary("Step", written) == step.SerializeToString()
    assert wire.PlayResponse.FromString(write_play(request_id, "step", written, as_json=False)) == expected
    assert json_format.Parse(write_play(request_id, "step", written, as_json=True), wire.PlayResponse()) == expected
