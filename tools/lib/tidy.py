"""Runs clang-tidy on every source file, except those that have passed with the same content."""

import argparse
import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# Beside a file's own headers, a verdict depends on these. They fix the system headers too.
SHARED_INPUTS = [
    Path(__file__),
    ROOT / ".clang-tidy",
    ROOT / "environment.yml",
    ROOT / "pyproject.toml",
    ROOT / "tools/lint-environment.yml",
    *sorted(ROOT.glob("proto/**/*.proto")),
]


def without_output(command: str) -> list[str]:
    words = shlex.split(command)
    del words[words.index("-o") : words.index("-o") + 2]
    return words


def project_files(command: str) -> list[Path]:
    """Lists what a command reads of the project. Libraries' headers are hidden, to save time."""
    *flags, source = without_output(command)
    kept = [flag for flag in flags if flag.startswith(("-I", "-D"))]
    lister = ["clang", "--no-default-config", "-nostdinc", "-MM", "-MG"]
    rule = subprocess.check_output([*lister, *kept, source], text=True)
    paths = map(Path, shlex.split(rule.replace("\\\n", " "))[1:])
    return [path for path in paths if path.is_absolute()]


@dataclass(frozen=True)
class Linter:
    build: Path
    toolchain: Path
    passed: Path

    def toolchain_flags(self) -> list[str]:
        return [
            f"--gcc-toolchain={self.toolchain}",
            f"--sysroot={self.toolchain}/x86_64-conda-linux-gnu/sysroot",
            f"-idirafter{self.toolchain}/include",
        ]

    def precompile(self, entry: dict[str, str]) -> None:
        """Makes Clang's form of a precompiled header, which it then finds beside the header."""
        flags = without_output(entry["command"])[1:]
        output = Path(entry["file"]).with_suffix(".pch")
        command = ["clang", "--driver-mode=g++", *self.toolchain_flags(), *flags, f"-o{output}"]
        output.unlink(missing_ok=True)
        subprocess.run([*command, "-fpch-instantiate-templates"], check=True)

    def fingerprint(self, command: str) -> str:
        """Hashes the command and the files that it reads, wherever the checkout is."""
        digest = hashlib.sha256(command.replace(str(ROOT), "").encode())
        for path in SHARED_INPUTS + project_files(command):
            digest.update(path.read_bytes())
        return digest.hexdigest()

    def check(self, entry: dict[str, str]) -> bool:
        verdict = self.passed / self.fingerprint(entry["command"])
        if verdict.exists():
            return True
        flags = [f"--extra-arg={flag}" for flag in self.toolchain_flags()]
        command = ["clang-tidy", "--quiet", f"-p={self.build}", *flags, entry["file"]]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if result.returncode == 0:
            verdict.touch()
        else:
            print(result.stdout or result.stderr, flush=True)
        return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="holds compile_commands.json")
    parser.add_argument("toolchain", type=Path)
    parser.add_argument("cache", type=Path)
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    entries = json.loads((args.build / "compile_commands.json").read_text())
    written = {e["file"]: e for e in entries if not Path(e["file"]).is_relative_to(args.build)}
    linter = Linter(args.build, args.toolchain, args.cache)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(linter.precompile, (e for e in entries if "cmake_pch" in e["file"])))
        verdicts = list(pool.map(linter.check, written.values()))
    print(f"clang-tidy: {sum(verdicts)} of {len(verdicts)} files are clean")
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
