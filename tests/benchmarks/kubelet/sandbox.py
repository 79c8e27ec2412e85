"""Namespaces in which a kubelet can act as if the machine were its own, and yet not change it."""

import os
import subprocess
from pathlib import Path

from . import cgroups
from .processes import output, require

NODE_NAME = "node"
NODE_ADDRESS = "10.88.0.1"
POD_NETWORK = "10.88.0.0/24"
BRIDGE = "pods"
# A kubelet insists on setting these, which are the whole machine's. It gets plain files instead.
KUBELET_SYSCTLS = [
    "kernel/keys/root_maxbytes",
    "kernel/keys/root_maxkeys",
    "kernel/panic",
    "kernel/panic_on_oops",
    "vm/overcommit_memory",
    "vm/panic_on_oom",
]


def run(
    command: list[str], folder: Path, environment: dict[str, str], cgroup: cgroups.Subtree
) -> int:
    """Returns its status. Every process, mount and network device inside ends when it does."""
    unshare = ["unshare", "--net", "--mount", "--cgroup", "--ipc", "--uts", "--pid"]
    unshare += ["--propagation=private", "--mount-proc", "--fork", "--kill-child"]
    # The shell stays as process 1, to reap orphans.
    init = ["bash", "-c", '"$@"; exit $?', "init"]
    return subprocess.run(
        [*unshare, *init, *command],
        cwd=folder,
        env=environment,
        preexec_fn=cgroup.join,
        start_new_session=True,
    ).returncode


def prepare() -> None:
    """The first call inside the sandbox."""
    require(os.getppid() == 1 and output("ip", "route") == "", "run this with tools/bench kubelet")
    output("hostname", NODE_NAME)
    hide_state_folders()
    protect_kernel_settings()
    mount_own_cgroups()
    # The kubelet needs shared mounts. These were made private first, so they have no peer outside.
    output("mount", "--make-rshared", "/")
    make_network()


def hide_state_folders() -> None:
    """The default sockets and state of containerd and the kubelet become the sandbox's own."""
    output("mount", "--types=tmpfs", "tmpfs", "/run")
    for target in ("/var/lib", "/var/log"):
        source = Path(target.lstrip("/"))
        source.mkdir(parents=True)
        output("mount", "--bind", source, target)


def protect_kernel_settings() -> None:
    """Leaves only the network namespace's own settings writable."""
    output("mount", "--bind", "/proc/sys/net", "/proc/sys/net")
    output("mount", "--rbind", "/proc/sys", "/proc/sys")
    output("mount", "--options=remount,bind,ro", "/proc/sys")
    output("mount", "--types=sysfs", "--options=ro", "sysfs", "/sys")
    for name in KUBELET_SYSCTLS:
        setting = Path("/proc/sys") / name
        if setting.exists():
            copy = Path("/run") / setting.name
            copy.write_text(setting.read_text())
            output("mount", "--bind", copy, setting)


def mount_own_cgroups() -> None:
    """In a cgroup namespace, a new mount of a hierarchy shows only the namespace's subtree."""
    output("mount", "--types=tmpfs", "tmpfs", cgroups.MOUNTS)
    for hierarchy in cgroups.hierarchies():
        hierarchy.mount_point.mkdir()
        options = f"--options={hierarchy.controllers}"
        output("mount", "--types=cgroup", options, "cgroup", hierarchy.mount_point)


def make_network() -> None:
    """One bridge, with no link to the outside."""
    output("ip", "link", "set", "lo", "up")
    # Without an address of its own, a bridge borrows a port's, and changes it as pods come and go.
    output("ip", "link", "add", BRIDGE, "address", "02:00:00:00:00:01", "up", "type", "bridge")
    output("ip", "address", "add", f"{NODE_ADDRESS}/24", "dev", BRIDGE)
    # A packet for a Service needs some route before kube-proxy's rules can redirect it.
    output("ip", "route", "add", "default", "dev", BRIDGE)
