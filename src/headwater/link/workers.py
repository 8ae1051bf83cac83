"""Runs binding tasks, in other processes where the work repays their start.

They are plain child processes. Forking would copy an open store and a large heap, and `multiprocessing`'s
other ways run the user's main script again.
"""

import gc
import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import IO

from msgspec import msgpack

from headwater.link.children import start_child
from headwater.link.garbage import OFTEN, SELDOM, Sweeper
from headwater.link.tasks import Outcome, Task, bind, failed

WORTHWHILE = 1_500_000
"""Characters of SQL. Less is bound in about the time that a worker takes to start and warm up."""
MOST_WORKERS = 8
BATCH = 100_000
"""Characters of SQL that a worker gets at a time."""

PROGRAM = f"from {__name__} import serve; serve()"

_READY = b"ready"
DIED = "binding this file ended its process, most likely for lack of memory. Split it into smaller files."
_encode = msgpack.Encoder().encode


def _send(pipe: IO[bytes], body: bytes) -> None:
    pipe.write(len(body).to_bytes(8) + body)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    body = pipe.read(size)
    if not size or len(body) < size:
        raise EOFError
    return body


class _Worker:
    def __init__(self) -> None:
        self._process = start_child(PROGRAM, stderr=subprocess.DEVNULL)
        self.started = False

    def bind(self, tasks: Sequence[Task]) -> list[Outcome]:
        requests, answers = self._process.stdin, self._process.stdout
        assert requests is not None
        assert answers is not None
        if not self.started and answers.read(len(_READY)) != _READY:
            raise EOFError
        self.started = True
        _send(requests, _encode(tasks))
        return msgpack.decode(_receive(answers), type=list[Outcome])

    def stop(self) -> None:
        self._process.kill()
        with suppress(OSError), self._process:
            pass


class Workers:
    """Use it in a `with` block. `count` is the number of processes; by default the work decides.

    After the block, this process does any further work.
    """

    def __init__(self, count: int | None = None) -> None:
        self._count = count
        self._characters = 0
        self._threads: ThreadPoolExecutor | None = None
        self._all: list[_Worker] = []
        self._idle: SimpleQueue[_Worker | None] = SimpleQueue()
        self._closed = False
        self._sweeper = Sweeper(SELDOM)

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        self._closed = True
        for worker in self._all:
            worker.stop()
        if self._threads:
            self._threads.shutdown(cancel_futures=True)
        self._threads, self._count = None, 1

    def expect(self, characters: int) -> None:
        """Start the processes if that much SQL repays it."""
        if self._threads or (self._count is None and characters < WORTHWHILE):
            return
        count = min(cores(), MOST_WORKERS) if self._count is None else self._count
        if count > 1:
            self._count, self._threads = count, ThreadPoolExecutor(count)
            for _ in range(count):
                self._idle.put(self._start())

    def bind(self, tasks: Sequence[Task]) -> Iterator[Outcome]:
        """Yield the outcomes in the order of the tasks."""
        self._characters += (size := sum(len(task.script.sql) for task in tasks))
        self.expect(self._characters)
        if self._threads is None:
            yield from bind_here(tasks, self._sweeper)
        else:
            for outcomes in self._threads.map(self._bind_batch, batches(tasks, size, self._count or 1)):
                yield from outcomes

    def _start(self) -> _Worker | None:
        try:
            self._all.append(worker := _Worker())
        except (OSError, TypeError, ValueError):
            return None
        return worker

    def _bind_batch(self, tasks: Sequence[Task]) -> list[Outcome]:
        worker = self._idle.get()
        try:
            return worker.bind(tasks) if worker else list(bind_here(tasks, self._sweeper))
        except (EOFError, OSError):
            if self._closed or worker is None:
                raise
            # Where no worker can start, as in an embedded interpreter, this process does the work.
            died = worker.started
            worker = self._start() if died else None
        finally:
            self._idle.put(worker)
        if died and len(tasks) == 1:
            return [failed(tasks[0], DIED)]
        return [outcome for task in tasks for outcome in self._bind_batch([task])]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def batches(tasks: Sequence[Task], left: int, workers: int) -> Iterator[Sequence[Task]]:
    """Batches shrink toward the end, so that the workers finish together."""
    start = size = 0
    for end, task in enumerate(tasks, 1):
        size += len(task.script.sql)
        if size >= min(BATCH, left // (2 * workers)) or end == len(tasks):
            yield tasks[start:end]
            start, size, left = end, 0, left - size


def bind_here(tasks: Sequence[Task], sweeper: Sweeper) -> Iterator[Outcome]:
    for task in tasks:
        yield bind(task)
        sweeper.parsed(task.script.sql)


def serve() -> None:
    """Answer batches until the parent goes."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    gc.disable()
    gc.freeze()
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr
    answers.write(_READY)
    answers.flush()
    decode = msgpack.Decoder(list[Task]).decode
    with suppress(EOFError, OSError):
        while True:
            _send(answers, _encode(list(bind_here(decode(_receive(requests)), Sweeper(OFTEN)))))
