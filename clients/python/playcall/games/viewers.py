"""Places to send a game's frames: a video file, or a window."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import imageio.v2 as imageio
import numpy as np

from playcall.errors import BadInput
from playcall.formats.members import Array
from playcall.games.episodes import Viewer

_MIN_HEIGHT = 400


@contextmanager
def open_viewers(frames_per_second: float, *, video: Path | None, window: bool = False) -> Iterator[list[Viewer]]:
    with ExitStack() as stack:
        viewers = [stack.enter_context(_video(video, frames_per_second))] if video else []
        if window:
            viewers.append(stack.enter_context(_window(frames_per_second)))
        yield viewers


@contextmanager
def _video(path: Path, frames_per_second: float) -> Iterator[Viewer]:
    settings = {
        ".mp4": {"fps": frames_per_second, "macro_block_size": 2, "output_params": ["-preset", "superfast"]},
        ".gif": {"duration": 1000 / frames_per_second, "loop": 0},
    }.get(path.suffix.lower())
    if settings is None:
        raise BadInput(f'a video is written as .mp4 or .gif, not as "{path.name}"')
    # Otherwise ffmpeg is started by a full fork, which gRPC complains about.
    os.environ.setdefault("IMAGEIO_FFMPEG_NO_PREVENT_SIGINT", "1")
    path.parent.mkdir(parents=True, exist_ok=True)
    with imageio.get_writer(path, mode="I", **settings) as writer:  # type: ignore[arg-type]
        yield lambda frame: writer.append_data(_enlarged(frame))


@contextmanager
def _window(frames_per_second: float) -> Iterator[Viewer]:
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    import pygame

    def show(frame: Array) -> None:
        if pygame.event.get(pygame.QUIT):
            raise KeyboardInterrupt
        picture = pygame.surfarray.make_surface(_enlarged(frame).swapaxes(0, 1))
        screen = pygame.display.get_surface() or pygame.display.set_mode(picture.get_size())
        screen.blit(picture, (0, 0))
        pygame.display.flip()
        clock.tick(frames_per_second)

    try:
        pygame.display.init()
    except pygame.error as error:
        raise BadInput(f"no window can be opened ({error}); write a video instead") from None
    pygame.display.set_caption("Playcall")
    clock = pygame.time.Clock()
    try:
        yield show
    finally:
        pygame.display.quit()


def _enlarged(frame: Array) -> Array:
    scale = -(-_MIN_HEIGHT // frame.shape[0])
    return np.repeat(np.repeat(frame, scale, axis=0), scale, axis=1)
