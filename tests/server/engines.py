"""An engine with no transport and no event loop, where calls can be made to wait at exactly the same moment."""

from playcall.errors import PlaycallError
from playcall_server.engine.admission import Limits
from playcall_server.engine.calls import OpenCall
from playcall_server.engine.engine import Engine
from playcall_server.engine.onnx_model import OnnxModel
from playcall_server.engine.policy import ServedPolicy
from playcall_server.engine.runtime import Device


def adder_engine(policies, limits=None, loop=None, file="adder.onnx"):
    engine = Engine(limits or Limits(), loop)
    engine.add_policy(ServedPolicy("adder", 1, OnnxModel((policies / file).read_bytes(), Device.CPU)))
    return engine


def open_games(engine, count):
    replies = []
    engine.open(OpenCall("adder", seeds=range(count)), replies.append)
    return replies[0].handles


def step_together(engine, steps):
    """For each step, the first element of its action or the type of its error."""
    results = {}
    for index, step in enumerate(steps):

        def note(result, index=index):
            results[index] = type(result) if isinstance(result, Exception) else result.actions[""][0, 0]

        try:
            engine.step(step, note)
        except PlaycallError as error:
            note(error)
    engine.flush()
    return [results[index] for index in range(len(steps))]
