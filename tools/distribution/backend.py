"""The hooks by which pip builds kgrade from its source (PEP 517)."""

from __future__ import annotations

import os
import re
import shutil
import sys
from pathlib import Path

from .build import can_build_portably
from .kgrade.wheel import write_wheel
from .steps import CHECKOUT, run
from .tree import metadata, staged_tree

VERSION = re.findall(r"^\s*version: '(.*)'", (CHECKOUT / "meson.build").read_text(), re.MULTILINE)[0]


def get_requires_for_build_wheel(config_settings: object = None) -> list[str]:
    if os.environ.get("KGRADE_BUILD") or can_build_portably():
        return []
    # A build against the system's libraries takes the tools of the extra.
    return re.findall(r'^Requires-Dist: (.*); extra == "cuda"$', metadata(VERSION), re.MULTILINE)


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    for folder in sys.path:
        if nvcc := shutil.which("nvcc", path=os.path.join(folder, "nvidia/cu13/bin")):
            os.environ.setdefault("KGRADE_NVCC", nvcc)
    with staged_tree(students=False) as tree:
        return write_wheel(tree, Path(wheel_directory), students=False).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"kgrade-{VERSION}"
    archive = Path(sdist_directory, name + ".tar.gz").resolve()
    description = f"--add-virtual-file={name}/PKG-INFO:{metadata(VERSION)}"
    run("git", "-C", CHECKOUT, "archive", f"--prefix={name}/", description, "--output", archive, "HEAD")
    return archive.name
