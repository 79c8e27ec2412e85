"""Prepares what the cluster needs, runs the scenario in a sandbox, and removes what it made."""

import argparse
import os
import signal
import sys
import tempfile
from pathlib import Path

from . import cgroups, debian, images, sandbox
from .processes import ROOT


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/bench kubelet", description=__doc__)
    parser.add_argument("--prefix", type=Path, required=True, help="where Agon is installed")
    parser.add_argument("--base-image", required=True, help="an image of Debian that Docker has")
    parser.add_argument("--cache", type=Path, required=True, help="keeps Debian's packages")
    arguments = parser.parse_args()
    prefix = arguments.prefix.resolve()
    if not (prefix / "bin/agon").is_file():
        parser.error(f"{prefix} has no bin/agon")
    if os.geteuid() != 0:
        parser.error("a kubelet needs root")
    # An exception unwinds the clean-up below, which the signal's default action would skip.
    signal.signal(signal.SIGTERM, signal.default_int_handler)

    with cgroups.subtree() as cgroup, tempfile.TemporaryDirectory(prefix="agon-kubelet-") as folder:
        runtime = debian.unpack_container_runtime(arguments.cache.resolve())
        images.save(arguments.base_image, prefix, Path(folder) / images.ARCHIVE)
        programs = [prefix / "bin", Path(sys.executable).parent, runtime / "usr/bin"]
        programs += [runtime / "usr/sbin", runtime / "usr/lib/cni"]
        # Nothing else is inherited, so no AGON_ variable, proxy or kubeconfig has any effect.
        environment = {
            "PATH": ":".join([*map(str, programs), "/usr/sbin:/usr/bin:/sbin:/bin"]),
            "HOME": folder,
            "TMPDIR": folder,
            "PYTHONPATH": str(ROOT / "tests/benchmarks"),
        }
        scenario = [sys.executable, "-B", "-u", "-m", "kubelet.scenario"]
        status = sandbox.run(scenario, Path(folder), environment, cgroup)
        print(f"the cluster and the local run took {cgroup.cpu_seconds():.0f} s of CPU")
    sys.exit(status)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit("interrupted")
