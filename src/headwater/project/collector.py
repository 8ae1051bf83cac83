"""Switches the garbage collector for a while, and leaves it as it was."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """A scan makes millions of objects that all stay alive, so looking for garbage would only cost time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def collector_running(threshold: int | None = None) -> Iterator[None]:
    """For work whose garbage must go as it is made. `threshold` is the new objects between two passes."""
    was_enabled, (young, *older) = gc.isenabled(), gc.get_threshold()
    gc.set_threshold(threshold or young, *older)
    gc.enable()
    try:
        yield
    finally:
        gc.set_threshold(young, *older)
        if not was_enabled:
            gc.disable()
