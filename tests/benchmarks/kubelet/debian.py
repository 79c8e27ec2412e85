"""Unpacks Debian's container runtime into a cache.

Installing the packages could replace the containerd that the machine's Docker engine uses.
"""

import shutil
import tempfile
from pathlib import Path

from .processes import output

RUNTIME_PACKAGES = ["containerd", "runc", "containernetworking-plugins"]
PACKAGE_OF_PROGRAM = {"ip": "iproute2", "iptables": "iptables"}


def unpack_container_runtime(cache: Path) -> Path:
    """Returns the folder that holds their usr/. Also installs ip and iptables, if missing."""
    root = cache / "container-runtime"
    missing = [name for program, name in PACKAGE_OF_PROGRAM.items() if not shutil.which(program)]
    if missing or not root.exists():
        output("apt-get", "update")
    if missing:
        output("apt-get", "install", "--yes", "--no-install-recommends", *missing)
    if not root.exists():
        with tempfile.TemporaryDirectory(dir=cache) as folder:
            output("apt-get", "download", *RUNTIME_PACKAGES, cwd=Path(folder))
            for package in Path(folder).glob("*.deb"):
                output("dpkg-deb", "--extract", package, Path(folder) / "root")
            (Path(folder) / "root").rename(root)
    return root
