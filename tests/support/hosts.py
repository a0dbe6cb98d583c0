"""A real `Host` for a policy file, which hears what a listening trainer would."""

from playcall_server.engine.onnx_model import OnnxModel
from playcall_server.engine.runtime import Device
from playcall_server.host import Host, Limits, ListenSettings, Security
from tests.support.servers import free_address


class ListeningHost:
    """`steps` has each step's key, and whether it was demonstrated.

    `endings` has, by key, the last reward, the number of enemies in any final observation, and the statistics.
    """

    def __init__(self, path, parameters, *, start=True):
        self.address, self._websocket = free_address(), free_address()
        self.websocket_address = f"ws://{self._websocket}"
        self.steps, self.endings = [], {}
        self._path, self._parameters, self._host = path, parameters, None
        if start:
            self.start()

    def start(self):
        name, model = self._path.stem, OnnxModel(self._path.read_bytes(), Device.CPU)
        listen = ListenSettings.parse(self.address, self._websocket, Security())
        self._host = Host(listen, Limits(), {name: (model, self)}, parameters={name: self._parameters})
        self.set_parameters = self._host.set_parameters

    def close(self):
        if self._host:
            self._host.finish(None, grace_period=0)
            self._host.close()

    def on_step(self, games, starts, inputs, outputs):
        shown = inputs.demonstrations.rows if inputs.demonstrations else ()
        self.steps += [(game.key, row in shown) for row, game in enumerate(games)]

    def on_episode_end(self, games, rewards, final_observations, statistics):
        for row, game in enumerate(games):
            enemies = int(final_observations[row]["enemies.count"]) if row in final_observations else None
            self.endings[game.key] = rewards[row], enemies, statistics.get(row, {})

    def on_resume(self, games):
        pass

    on_close = on_resume
