"""The build that is given out."""

from __future__ import annotations

import fcntl
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from .steps import CHECKOUT, output_of, run, say

PORTABLE_FOLDER = CHECKOUT / "build-portable"
PORTABLE_PACKAGES = Path(__file__).with_name("portable.yml")


@dataclass(frozen=True)
class Build:
    folder: Path
    environment: dict[str, str]
    """Under which its Meson and binutils run."""
    portable: bool = False

    def run(self, *command: str | Path) -> None:
        run(*command, environment=self.environment)

    def output_of(self, *command: str | Path) -> str:
        return output_of(*command, environment={**self.environment, "LC_ALL": "C"})

    def compile(self) -> None:
        cores = len(os.sched_getaffinity(0))
        self.run("ninja", "-C", self.folder, f"-j{cores}", "kgrade", "kgrade-worker")


def conda_program() -> str | None:
    for name in ("micromamba", "mamba", "conda"):
        if found := shutil.which(name):
            return found
    # A shell that was set up for them may have only functions of these names.
    return os.environ.get("MAMBA_EXE") or os.environ.get("CONDA_EXE")


def can_build_portably() -> bool:
    return conda_program() is not None and os.uname().machine == "x86_64"


def fetch_toolchain(toolchain: Path, build_folder: Path) -> None:
    fetched_for = PORTABLE_FOLDER / PORTABLE_PACKAGES.name
    if toolchain.exists() and fetched_for.exists() and fetched_for.read_bytes() == PORTABLE_PACKAGES.read_bytes():
        return
    say(f"fetching conda-forge's compiler and libraries into {toolchain}")
    fetched_for.unlink(missing_ok=True)
    for stale in (toolchain, build_folder):
        shutil.rmtree(stale, ignore_errors=True)
    # pip hides the packages of its own Python through PYTHONPATH, and conda is a Python program.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    command = ("env", "create", "--yes", "--quiet", "--prefix", toolchain, "--file", PORTABLE_PACKAGES)
    run(str(conda_program()), *command, environment=environment)
    shutil.copyfile(PORTABLE_PACKAGES, fetched_for)


def portable_build() -> Build:
    """Against glibc 2.28. Nothing of the caller's environment reaches the compiler."""
    toolchain = PORTABLE_FOLDER / "toolchain"
    environment = {
        "PATH": f"{toolchain}/bin:/usr/bin:/bin",
        "LC_ALL": "C.UTF-8",
        "CC": "gcc",
        "CXX": "g++",
        "PKG_CONFIG_LIBDIR": f"{toolchain}/lib/pkgconfig:{toolchain}/share/pkgconfig",
        "CMAKE_PREFIX_PATH": str(toolchain),
    }
    build = Build(PORTABLE_FOLDER / "build", environment, portable=True)
    PORTABLE_FOLDER.mkdir(exist_ok=True)
    with (PORTABLE_FOLDER / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        fetch_toolchain(toolchain, build.folder)
        # Meson lists the students' files when it configures.
        again = ["--reconfigure"] if (build.folder / "build.ninja").exists() else []
        build.run("meson", "setup", *again, build.folder, CHECKOUT)
        build.compile()
    return build


def local_build(folder: Path) -> Build:
    build = Build(folder.resolve(), dict(os.environ))
    if not (folder / "build.ninja").exists():
        run(CHECKOUT / "run", "--version", environment={**os.environ, "KGRADE_BUILD": str(build.folder)})
    build.compile()
    return build


def chosen_build() -> Build:
    if named := os.environ.get("KGRADE_BUILD"):
        return local_build(Path(named))
    if can_build_portably():
        return portable_build()
    say("a build for glibc 2.28 takes micromamba or conda, on x86-64; building for this system's glibc instead")
    return local_build(CHECKOUT / "build")
