"""Readies an installation for the wheel: isolate_libraries.py PATCHELF PREFIX.

The Python package shares a process with others, which may have loaded another release of gRPC or
of the C++ library under the same name. So each library gets a name that only Agon uses. A wheel has
no links, so that name is also the file's only one.
"""

import subprocess
import sys
from pathlib import Path

# PyTorch and plug-ins must share these with Agon's programs, and any release of them will do.
KEPT_NAMES = ("libagon_", "libgcc_s.", "libgomp.")
CXX_LIBRARY = "libstdc++.so.6"
# python/agon/_plugins.py relies on this name.
OWN_CXX_LIBRARY = "libagon++.so.6"


def resolve_links(folder: Path) -> None:
    """Leaves each library under the name of the link that leads to it, which others ask for."""
    links = [path for path in folder.iterdir() if path.is_symlink()]
    passed_through = {folder / link.readlink() for link in links}
    real_files = {link: link.resolve() for link in links if link not in passed_through}
    for link in links:
        link.unlink()
    for name, real_file in real_files.items():
        real_file.rename(name)


def main() -> None:
    patchelf, prefix = sys.argv[1], Path(sys.argv[2])
    folder, extension = prefix / "lib", prefix / "_core.abi3.so"

    def patch(*words: str | Path) -> list[str]:
        return subprocess.check_output([patchelf, *words], text=True).split()

    resolve_links(folder)
    new_names = {}
    for library in sorted(folder.glob("*.so*")):
        if library.name == CXX_LIBRARY:
            # It keeps its inner name: in a program, a plug-in that asks for it must find this one.
            new_names[library.name] = library.rename(folder / OWN_CXX_LIBRARY).name
        elif not library.name.startswith(KEPT_NAMES):
            new_names[library.name] = name = library.name.replace(".so", "-agon.so", 1)
            patch("--set-soname", name, library.rename(folder / name))

    for binary in [extension, *prefix.glob("bin/*"), *folder.glob("*.so*")]:
        needed = [name for name in patch("--print-needed", binary) if name in new_names]
        words = [word for name in needed for word in ("--replace-needed", name, new_names[name])]
        if words:
            patch(*words, binary)
    # Two C++ libraries in a process share their locales' tables. That is safe only if all code
    # takes whatever the system's has from that one, so it goes first.
    patch("--add-needed", CXX_LIBRARY, extension)


if __name__ == "__main__":
    main()
