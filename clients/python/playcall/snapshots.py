"""Saved games: an agent's memory in a form that outlives the client and the server."""

import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from google.protobuf import json_format

from playcall.errors import BadInput
from playcall.formats.files import written_atomically
from playcall.formats.text import parse_json
from playcall.v1 import policy_service_pb2 as wire

_FORMAT = "playcall.snapshot"
_FORMAT_VERSIONS = (1, 2)
_MAX_BYTES = 2**32
_MAX_GAMES = 2**22


@dataclass(frozen=True)
class Snapshot:
    """The state of one or more sessions, which any server with the same policy file can resume. Its calls, in order:

    agent.snapshot().save(path)
    client.agent(policy, snapshot=Snapshot.load(path))
    """

    policy: str
    sample: bool | None
    """None if the sessions play as their policy was scored."""
    games: tuple[wire.Snapshot, ...] = field(repr=False)

    def to_bytes(self) -> bytes:
        games = [json_format.MessageToDict(game, preserving_proto_field_name=True) for game in self.games]
        header = {"format": _FORMAT, "format_version": _FORMAT_VERSIONS[-1]}
        return json.dumps({**header, "policy": self.policy, "sample": self.sample, "games": games}).encode() + b"\n"

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            _check_size(len(data))
            saved = parse_json(data, "the snapshot")
        except (TypeError, ValueError):
            saved = None
        if not isinstance(saved, dict) or saved.get("format") != _FORMAT:
            raise BadInput("the snapshot is damaged, or is not a Playcall snapshot")
        if (version := saved.get("format_version")) not in _FORMAT_VERSIONS:
            raise BadInput(f"the snapshot has format version {version}, but this Playcall reads 1 and 2")
        match saved:
            case {"policy": str(policy), "sample": bool() | None as sample, "games": [_, *_] as games} if (
                sample is not None or version == 2
            ) and all(isinstance(game, dict) for game in games):
                if len(games) > _MAX_GAMES:
                    raise BadInput(f"the snapshot has {len(games):,} games, but the limit is {_MAX_GAMES:,}")
                try:
                    return cls(policy, sample, tuple(json_format.ParseDict(game, wire.Snapshot()) for game in games))
                except (json_format.ParseError, TypeError, ValueError, OverflowError) as error:
                    raise BadInput(f"the snapshot is damaged: {' '.join(str(error).split())}") from None
        raise BadInput("the snapshot is damaged: it needs a policy, a sampling flag and at least one game")

    def save(self, path: str | os.PathLike[str]) -> None:
        try:
            with written_atomically(Path(path)) as file:
                file.write(self.to_bytes())
        except OSError as error:
            raise BadInput(f"the snapshot cannot be written to {path}: {error.strerror}") from None

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        try:
            _check_size(Path(path).stat().st_size)
            return cls.from_bytes(Path(path).read_bytes())
        except OSError as error:
            raise BadInput(f"the snapshot {path} cannot be read: {error.strerror}") from None
        except BadInput as error:
            raise BadInput(f"{path}: {error}") from None


def _check_size(size: int) -> None:
    if size > _MAX_BYTES:
        raise BadInput(f"the snapshot has {size:,} bytes, but the limit is {_MAX_BYTES // 2**30} GiB")
