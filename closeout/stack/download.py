"""Fetches one conda package, and what it depends on, into a folder of its own."""

import asyncio
import os
import shutil
from contextlib import suppress
from pathlib import Path

import rattler
from rich.console import Console
from rich.progress import BarColumn, DownloadColumn, Progress, TaskID

from closeout.model import limits


class _Bars(rattler.InstallerReporter):
    def __init__(self, progress: Progress) -> None:
        self._progress = progress

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return self._progress.add_task(package_name, total=None)

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._progress.update(TaskID(download_idx), completed=progress, total=total)


async def download(package: str, prefix: Path, cache: Path, console: Console) -> None:
    """Nothing that an earlier attempt fetched is trusted, and one that fails gives its room back."""
    index, unpacked = cache / "index", cache / "unpacked"
    _remove(prefix, unpacked)
    columns = ("{task.description}", BarColumn(), DownloadColumn())
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as progress:
        bars = _Bars(progress)  # type: ignore[abstract]  # The other callbacks do nothing, which mypy takes as abstract.
        work = asyncio.create_task(_fetch(package, prefix, index, unpacked, bars))
        try:
            # The installer's own timeout is for a whole download, and so cannot tell a slow link from a dead one.
            fetched = 0.0
            while not (await asyncio.wait([work], timeout=limits.DOWNLOAD_STALL_S))[0]:
                before, fetched = fetched, _bytes_in(index) + sum(task.completed for task in progress.tasks)
                if fetched == before:
                    raise TimeoutError(f"nothing has arrived for {limits.DOWNLOAD_STALL_S} s")
            work.result()
        except Exception:
            _remove(prefix, index)
            raise
        finally:
            work.cancel()
            _remove(unpacked)


async def _fetch(package: str, prefix: Path, index: Path, unpacked: Path, bars: _Bars) -> None:
    records = await rattler.solve(
        [os.environ.get("CLOSEOUT_CONDA_CHANNEL", "conda-forge")],
        [package],
        gateway=rattler.Gateway(cache_dir=index),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=unpacked, reporter=bars)


def _bytes_in(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


def _remove(*folders: Path) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
