# @title Run this first: it installs kgrade and unpacks the public cases
import base64
import importlib
import io
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path


def uploaded_wheel() -> str:
    if not any(Path().glob("kgrade-*.whl")) and "google.colab" in sys.modules:
        print("Choose the file kgrade-....whl that came with this notebook.")
        importlib.import_module("google.colab.files").upload()
    # A browser calls a second download "NAME (1).whl", which pip refuses.
    for wheel in Path().glob("kgrade-* (*).whl"):
        wheel.replace(wheel.name.rpartition(" (")[0] + ".whl")
    wheels = sorted(Path().glob("kgrade-*.whl"))
    if not wheels:
        raise SystemExit("Put the file kgrade-....whl that came with this notebook beside it, and run this cell again.")
    return wheels[-1].resolve().as_uri()


def install_kgrade(wheel_url: str) -> None:
    for folder in sysconfig.get_path("scripts"), f"{site.getuserbase()}/bin":
        os.environ["PATH"] += os.pathsep + folder
    if shutil.which("kgrade"):
        return
    # The machine's own nvcc suits its driver, and the newest may not.
    has_nvcc = shutil.which("nvcc") or shutil.which("/usr/local/cuda/bin/nvcc")
    package = "kgrade" if has_nvcc else "kgrade[cuda]"
    wanted = [f"{package} @ {wheel_url or uploaded_wheel()}", "meson", "ninja"]
    print("Installing kgrade...")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", *wanted]
    done = subprocess.run(pip, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(f"pip could not install kgrade:\n{done.stderr}")


def set_up(wheel_url: str, own_files: list[str], packed_handout: str) -> None:
    install_kgrade(wheel_url)
    with zipfile.ZipFile(io.BytesIO(base64.b64decode(packed_handout))) as handout:
        written = {name for name in own_files if Path(name).exists()}
        handout.extractall(members=set(handout.namelist()) - written)
    print("Ready.")
