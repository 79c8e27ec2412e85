"""Hatchling's build hook: compiles Agon with the pinned toolchain, and puts it in the wheel."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Its extension keeps to the stable interface of Python 3.10. environment.yml pins this glibc.
WHEEL_TAG = "cp310-abi3-manylinux_2_28_x86_64"


class ProgramsHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("Agon has no editable installation; in a clone, use tools/agon")
        self.prefix = Path(tempfile.mkdtemp(prefix="agon-wheel-"))
        # The build needs none of NVIDIA's large libraries, even where there is a GPU.
        environment = os.environ | {"AGON_TOOLCHAIN": "cpu"}
        install = [f"{self.root}/tools/install", "--for-wheel", str(self.prefix)]
        subprocess.run(install, env=environment, check=True)
        for path in filter(Path.is_file, sorted(self.prefix.rglob("*"))):
            build_data["force_include"][str(path)] = f"agon/{path.relative_to(self.prefix)}"
        build_data.update(tag=WHEEL_TAG, pure_python=False)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        shutil.rmtree(self.prefix)
