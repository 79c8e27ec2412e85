"""Puts the outside libraries' licences in an installation: TOOLCHAIN SITE_PACKAGES PREFIX."""

import json
import shutil
import sys
from importlib import metadata
from pathlib import Path

# These are compiled into the programs, and so leave no file of their own in an installation.
HEADER_ONLY = {"cli11", "cpp-httplib", "libboost-headers", "nlohmann_json", "rapidjson"}


def gather_from_conda(toolchain: Path, prefix: Path, folder: Path) -> list[str]:
    """Returns a line of the index for each package that the installation has a part of."""
    installed = {f"lib/{path.name}" for path in (prefix / "lib").glob("*.so*")}
    index = []
    for record in sorted((toolchain / "conda-meta").glob("*.json")):
        package = json.loads(record.read_text())
        name = package["name"]
        if name not in HEADER_ONLY and installed.isdisjoint(package["files"]):
            continue
        unpacked = Path(package["extracted_package_dir"])
        if not unpacked.is_dir():
            sys.exit(f"{unpacked} has been cleaned away; remove {toolchain}, and try again")
        texts = [path for path in unpacked.glob("**/licenses/**/*") if path.is_file()]
        for text in texts:
            copy_into(folder / name, text)
        index.append(f"{name} {package['version']}: {package['license']}")
    return index


def gather_from_pip(site_packages: Path, folder: Path) -> list[str]:
    """The same for PyTorch and the packages beside it."""
    index = []
    for package in metadata.distributions(path=[str(site_packages)]):
        if package.name == "pip":
            continue
        for file in package.files or []:
            if file.parts[0].endswith(".dist-info") and file.name.upper().startswith(
                ("LICEN", "NOTICE")
            ):
                copy_into(folder / package.name, site_packages / file)
        index.append(f"{package.name} {package.version}")
    return sorted(index)


def copy_into(folder: Path, file: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, folder / file.name)


def main() -> None:
    toolchain, site_packages, prefix = map(Path, sys.argv[1:])
    folder = prefix / "share/agon/licences"
    index = gather_from_conda(toolchain, prefix, folder) + gather_from_pip(site_packages, folder)
    (folder / "index.txt").write_text("".join(line + "\n" for line in index))


if __name__ == "__main__":
    main()
