"""Hatchling's build hook: compiles Agon with the pinned toolchain, and puts it in the wheel."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# No Python extension is in it. environment.yml pins the sysroot of this glibc.
WHEEL_TAG = "py3-none-manylinux_2_28_x86_64"


def files_for_wheel(prefix: Path) -> Iterator[Path]:
    """A wheel has no links. A library goes in once, under the name of the link that leads to it."""
    files = [path for path in sorted(prefix.rglob("*")) if path.is_file()]
    link_targets = {path.parent / path.readlink() for path in files if path.is_symlink()}
    return (path for path in files if path not in link_targets)


class ProgramsHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("Agon has no editable installation; in a clone, use tools/agon")
        self.prefix = Path(tempfile.mkdtemp(prefix="agon-wheel-"))
        # The build needs none of NVIDIA's large libraries, even where there is a GPU.
        environment = os.environ | {"AGON_TOOLCHAIN": "cpu"}
        install = [f"{self.root}/tools/install", "--without-libtorch", str(self.prefix)]
        subprocess.run(install, env=environment, check=True)
        for path in files_for_wheel(self.prefix):
            build_data["force_include"][str(path)] = f"agon/{path.relative_to(self.prefix)}"
        build_data.update(tag=WHEEL_TAG, pure_python=False)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.prefix)
