"""Writes what the routes accept to the inbox, and has another process move it into the graph."""

import logging
import queue
import subprocess
import threading
from concurrent.futures import Future
from contextlib import suppress

from headwater.model.errors import HeadwaterError
from headwater.project.events import Place, open_inbox, parcel_of, pending, start_drainer

MOST_WAITING = 2000
"""Requests that wait for the disk."""
IDLE_SECONDS = 300
"""After so long without an event, the linking process ends and frees its memory."""
LOOK_SECONDS = 15
"""How often it looks for events that another server acknowledged before it died."""
RETRY_SECONDS = 10
PATIENCE_SECONDS = 5


_log = logging.getLogger("headwater")

_Job = tuple[list[bytes], Future[None]]


class Receiver:
    def __init__(self, store: Place) -> None:
        self._store = store
        self._waiting: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._has_news, self._is_stopping = threading.Event(), threading.Event()
        self._threads: list[threading.Thread] = []
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Begin with what an earlier server left in the inbox."""
        if not self._threads:
            self._is_stopping.clear()
            self._threads = [threading.Thread(target=work, daemon=True) for work in (self._write, self._link)]
            self._has_news.set()
            for thread in self._threads:
                thread.start()

    def accept(self, reports: list[bytes]) -> Future[None]:
        """The future is done when the reports are on disk."""
        if self._waiting.qsize() >= MOST_WAITING:
            raise HeadwaterError("events are arriving faster than the disk takes them. Send this again.")
        self.start()
        written: Future[None] = Future()
        self._waiting.put((reports, written))
        return written

    def stop(self) -> None:
        """What is not linked in time stays in the inbox, for the next server or scan."""
        writer, linker = self._threads
        self._waiting.put(None)
        writer.join()
        self._is_stopping.set()
        self._has_news.set()
        linker.join(PATIENCE_SECONDS)
        while linker.is_alive():
            if process := self._process:
                process.kill()
            linker.join(0.1)
        self._threads = []

    def _write(self) -> None:
        """All that came during one write shares the next, since waiting for the disk is what takes time."""
        with open_inbox(self._store) as inbox:
            taken: list[_Job | None] = []
            while None not in taken:
                taken = [self._waiting.get(), *(self._waiting.get() for _ in range(self._waiting.qsize()))]
                jobs = [job for job in taken if job and job[1].set_running_or_notify_cancel()]
                try:
                    if jobs:
                        inbox.add(parcel_of([report for reports, _ in jobs for report in reports]))
                except Exception as error:
                    for _, written in jobs:
                        written.set_exception(error)
                else:
                    for _, written in jobs:
                        written.set_result(None)
                self._has_news.set()

    def _link(self) -> None:
        is_last, idle = False, 0
        while not is_last:
            if self._has_news.wait(LOOK_SECONDS):
                idle = 0
            elif (idle := idle + LOOK_SECONDS) >= IDLE_SECONDS:
                self._end_process()
            self._has_news.clear()
            is_last = self._is_stopping.is_set()
            try:
                if pending(self._store):
                    self._drain()
            except (HeadwaterError, OSError) as error:
                self._end_process()
                if self._is_stopping.is_set():
                    return
                _log.error("Received events are kept, but are not in the graph yet: %s", error)
                self._is_stopping.wait(RETRY_SECONDS)
                self._has_news.set()
        self._end_process()

    def _drain(self) -> None:
        process = self._process = self._process or start_drainer(self._store)
        assert process.stdin and process.stdout
        process.stdin.write(b"\n")
        process.stdin.flush()
        if (answer := process.stdout.readline()) != b"\n":
            raise HeadwaterError(answer.decode().strip() or "the process that links them ended.")

    def _end_process(self) -> None:
        if process := self._process:
            with suppress(OSError):
                process.communicate()
            self._process = None
