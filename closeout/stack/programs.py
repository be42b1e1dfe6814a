"""Finds each outside program, and installs it from conda-forge if it is nowhere to be found."""

import asyncio
import fcntl
import os
import shutil
import sys
from pathlib import Path

from platformdirs import user_cache_path
from rich.console import Console

from closeout.model.errors import HarnessError

PACKAGES = {
    "temporal": "temporalio-cli==1.7.0",
    "etcd": "etcd==3.4.16",
    "kube-apiserver": "kubernetes-server==1.34.3",
    "kube-controller-manager": "kubernetes-server==1.34.3",
    "kubectl": "kubernetes-client==1.34.3",
    "prometheus": "prometheus==2.34.0",
    **({"bwrap": "bubblewrap==0.11.1"} if sys.platform == "linux" else {}),
}
LAB_PROGRAMS = ("etcd", "kube-apiserver", "kube-controller-manager", "prometheus")


def setting(program: str) -> str:
    return "CLOSEOUT_" + program.upper().replace("-", "_")


def folder() -> Path:
    return user_cache_path("closeout") / "bin"


async def find(*programs: str) -> dict[str, Path]:
    """A program's setting comes first, then PATH, then the cache."""
    found = {}
    for program in programs:
        chosen = os.environ.get(setting(program))
        if path := shutil.which(chosen or program):
            found[program] = Path(path).absolute()
        elif chosen:
            raise HarnessError(f"{setting(program)} is {chosen!r}, which is not a program that can be run")
    return found | await install(*(program for program in programs if program not in found))


async def install(*programs: str) -> dict[str, Path]:
    """The pinned builds, from the cache. What is not there yet is fetched."""
    for program in programs:
        if not _is_installed(program):
            try:
                await _install(program)
            except Exception as error:  # The installer's own errors share no base class.
                raise HarnessError(
                    f"cannot install {program} ({PACKAGES[program]} from conda-forge): "
                    f"{str(error).strip().splitlines()[0]}. "
                    f"Put your own {program} on PATH, or set {setting(program)} to its path."
                ) from error
    return {program: _installed_path(program) for program in programs}


def _installed_path(program: str) -> Path:
    return folder().parent / PACKAGES[program].replace("==", "-") / "bin" / program


def _is_installed(program: str) -> bool:
    """The link in `folder` is made last, so an interrupted install does not count."""
    link = folder() / program
    return link.exists() and link.readlink() == _installed_path(program)


async def _install(program: str) -> None:
    import rattler

    cache, path = folder().parent, _installed_path(program)
    folder().mkdir(parents=True, exist_ok=True)
    with (cache / "lock").open("w") as lock:
        await asyncio.to_thread(fcntl.flock, lock, fcntl.LOCK_EX)
        if _is_installed(program):
            return
        Console(stderr=True).print(f"Installing {PACKAGES[program]} into {cache}", highlight=False)
        shutil.rmtree(path.parents[1], ignore_errors=True)
        records = await rattler.solve(
            [os.environ.get("CLOSEOUT_CONDA_CHANNEL", "conda-forge")],
            [PACKAGES[program]],
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, path.parents[1], cache_dir=cache / "packages", show_progress=True)
        for sibling, package in PACKAGES.items():
            if package == PACKAGES[program]:
                (folder() / sibling).unlink(missing_ok=True)
                (folder() / sibling).symlink_to(_installed_path(sibling))
