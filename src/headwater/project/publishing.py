"""Exports the static site. A large one is shared out among child processes, as a scan's binding is."""

import os
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
from msgspec import Struct

from headwater.export.site.bundle import PAGE, bundle
from headwater.export.site.edition import Edition, key_of
from headwater.export.site.files import write_assets, write_shared
from headwater.export.site.pages import page_of
from headwater.export.site.placing import check_file, check_folder, place_file, place_folder
from headwater.link.children import start_child
from headwater.link.workers import cores
from headwater.project.collector import collector_running
from headwater.project.project import Project
from headwater.project.site import source_of
from headwater.store.location import spelled

DROP_SECONDS = 120.0
WORTHWHILE = 2_000
"""Columns. Fewer are done in about the time that a child takes to start."""
MOST_WORKERS = 4
"""Each holds the graph in memory."""

PROGRAM = f"from {__name__} import work; work()"


class Published(Struct, frozen=True, kw_only=True):
    path: Path
    """The folder, or the single file."""
    assets: int
    columns: int
    drop_answers: int
    """How many of the columns have a precomputed answer for dropping them."""


class _Share(Struct, frozen=True):
    store: bytes
    revision: int
    ids: list[str]
    staged: bytes
    drop_seconds: float


def publish(
    project: Project,
    output: Path | None,
    *,
    single_file: bool = False,
    drop_seconds: float = DROP_SECONDS,
    tell: Callable[[str], None] | None = None,
) -> Published:
    """Until all is worked out, an earlier site in that place stays as it is."""
    files = bundle()
    page_of(files)
    path = output or Path("headwater.html" if single_file else "headwater-site")
    if single_file and (
        path.is_dir() or (path.suffix.lower() not in (".html", ".htm") and not path.exists())
    ):
        path /= PAGE
    if single_file:
        check_file(path)
    else:
        check_folder(path, files)
    edition = Edition(source_of(project, project._store(), live=False))
    ids = _most_read_first(edition)
    if tell and edition.source.columns > WORTHWHILE:
        tell(f"Writing {len(ids):,} assets, then drop answers for up to {drop_seconds:g} seconds ...")
    folder = path.parent if single_file else path
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".headwater-export-", dir=folder) as scratch:
        staged = Path(scratch).absolute()
        answered = _write(project, edition, ids, staged, drop_seconds)
        if single_file:
            answered -= place_file(staged, files, path, map(key_of, ids))
        else:
            place_folder(staged, files, folder)
    return Published(path=path, assets=len(ids), columns=edition.source.columns, drop_answers=answered)


def _most_read_first(edition: Edition) -> list[str]:
    """If time runs out, the answers that are there should be those that people ask for."""
    nodes = edition.atlas().nodes
    readers = Counter(position for node in nodes for position in node.reads)
    return [nodes[position].id for position in sorted(range(len(nodes)), key=lambda at: -readers[at])]


def _write(project: Project, edition: Edition, ids: Sequence[str], staged: Path, seconds: float) -> int:
    write_shared(edition, staged)
    count = min(cores(), MOST_WORKERS) if edition.source.columns > WORTHWHILE else 1
    own, *others = (
        _Share(
            os.fsencode(spelled(project.store)),
            edition.source.revision,
            list(ids[start::count]),
            bytes(staged),
            seconds,
        )
        for start in range(count)
    )
    with ExitStack() as stack:
        children = [(share, _start(share, stack)) for share in others]
        answered = _do(edition, own)
        for share, child in children:
            said = child.stdout.read() if child and child.stdout else b""
            # Where a child could not start or failed, this process does its work, and meets any error itself.
            answered += int(said) if said.isdigit() else _do(edition, share)
    return answered


def _start(share: _Share, stack: ExitStack) -> "subprocess.Popen[bytes] | None":
    with suppress(OSError, TypeError, ValueError):
        child = start_child(PROGRAM, stderr=subprocess.DEVNULL)
        stack.enter_context(child)
        stack.callback(child.kill)
        assert child.stdin is not None
        with child.stdin:
            child.stdin.write(msgspec.msgpack.encode(share))
        return child
    return None


def _do(edition: Edition, share: _Share) -> int:
    # Binding again and again leaves syntax trees, which are cycles. Most of what is kept is the graph.
    with collector_running(100_000):
        assets = edition.graph.assets(share.ids)
        return write_assets(edition, assets, Path(os.fsdecode(share.staged)), share.drop_seconds)


def work() -> None:
    """Do the share that the parent sends, and print how many drop answers it has."""
    share = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=_Share)
    with Project(os.fsdecode(share.store)) as project:
        edition = Edition(source_of(project, project._store(), live=False, at=share.revision))
        sys.stdout.write(str(_do(edition, share)))
