"""A cgroup of our own in each version 1 hierarchy.

It lies beneath the cgroup of this process, so any limit on that also binds the cluster.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from .processes import require, wait_for

MOUNTS = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class Hierarchy:
    controllers: str  # As mount takes them, such as "cpu,cpuacct" or "name=systemd".
    own_cgroup: str

    @property
    def mount_point(self) -> Path:
        return MOUNTS / self.controllers.removeprefix("name=")


@dataclass(frozen=True)
class Subtree:
    folders: list[Path]

    def join(self) -> None:
        for folder in self.folders:
            (folder / "cgroup.procs").write_text(str(os.getpid()))

    def cpu_seconds(self) -> float:
        counters = [folder / "cpuacct.usage" for folder in self.folders]
        return sum(int(counter.read_text()) for counter in counters if counter.exists()) / 1e9


def hierarchies() -> list[Hierarchy]:
    rows = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    return [
        Hierarchy(controllers, path.lstrip("/")) for _, controllers, path in rows if controllers
    ]


def remove(folder: Path) -> None:
    """Waits, since a cgroup is busy until the last of its killed processes has gone."""

    def removed() -> bool:
        for cgroup, _, _ in os.walk(folder, topdown=False):
            Path(cgroup).rmdir()
        return True

    wait_for(f"{folder} to empty", removed)


@contextmanager
def subtree() -> Iterator[Subtree]:
    require((MOUNTS / "memory/tasks").exists(), "this check needs a machine with cgroup v1")
    folders = []
    with ExitStack() as cleanup:
        for hierarchy in hierarchies():
            folder = hierarchy.mount_point / hierarchy.own_cgroup / f"agon-kubelet-{os.getpid()}"
            folder.mkdir()
            cleanup.callback(remove, folder)
            folders.append(folder)
            # A new cpuset is empty, and admits no process.
            for name in ("cpuset.cpus", "cpuset.mems"):
                if (folder / name).exists():
                    (folder / name).write_text((folder.parent / name).read_text())
        yield Subtree(folders)
