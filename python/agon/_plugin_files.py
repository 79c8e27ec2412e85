"""Writing a game of this process as a plug-in, so that other processes have it too."""

import base64
import io
import marshal
import pickle
import site
import sys
import types
from collections import ChainMap
from pathlib import Path

import cloudpickle

from agon._errors import InputError

PICKLED = """\
import base64
import pickle
import sys

if sys.version_info[:2] != {version}:
    raise RuntimeError("this game was saved by Python {version[0]}.{version[1]}; save it again")
sys.path += {folders!r}
pickled = base64.b64decode(
    "{text}"
)
{variable} = pickle.loads(pickled)
"""


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Code keeps its file's name, which tracebacks need."""

    dispatch_table = ChainMap(
        {types.CodeType: lambda code: (marshal.loads, (marshal.dumps(code),))},
        cloudpickle.Pickler.dispatch_table,
    )


def _is_installed(path: str) -> bool:
    folders = [f"{sys.base_prefix}/lib", site.getusersitepackages(), *site.getsitepackages()]
    return any(Path(path).is_relative_to(folder) for folder in folders)


def _own_folders() -> list[str]:
    return [str(Path(entry).absolute()) for entry in sys.path if not _is_installed(entry)]


def pickled(variable: str, value: object, module_name: str) -> str:
    """Python that sets `variable` to `value`.

    The code that it needs from the named module goes with it, unless that module is installed.
    """
    module = sys.modules.get(module_name)
    file = getattr(module, "__file__", None)
    by_value = file is not None and not _is_installed(file) and not module_name.startswith("agon.")
    written = io.BytesIO()
    if by_value:
        cloudpickle.register_pickle_by_value(module)
    try:
        _Pickler(written).dump(value)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"the game cannot be pickled, so daemons cannot have it: {error}"
        ) from error
    finally:
        if by_value:
            cloudpickle.unregister_pickle_by_value(module)
    text = base64.b64encode(written.getvalue()).decode()
    version = sys.version_info[:2]
    return PICKLED.format(version=version, folders=_own_folders(), variable=variable, text=text)


def importing(module_name: str) -> str:
    """Python that imports a module from where this process found it."""
    return f"import sys\n\nsys.path += {_own_folders()!r}\nimport {module_name}\n"


def write(folder: Path, name: str, source: str) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.agon.py"
    unfinished = path.with_suffix(".part")
    unfinished.write_text(f'"""The game {name}, as a plug-in for Agon."""\n\n{source}', "utf-8")
    return unfinished.replace(path)
