"""What games with turns and worlds have in common: a name, and a file for daemons to load."""

import functools
import hashlib
import json
import re
from collections import deque
from pathlib import Path
from typing import Any, TypeVar

from agon import _plugin_files
from agon._native import PathLike

LONGEST_NAME = 40
HASH_DIGITS = 6

Subclass = TypeVar("Subclass", bound="Playable")

# Oldest first, until the registry takes them. A run or a model names its game, and the name is
# looked for among these too.
newly_made: "deque[Playable]" = deque(maxlen=64)


def make_name(stem: str, parameters: object = None) -> str:
    """A valid name for a game, which differs if its parameters do."""
    name = re.sub(r"[^a-z0-9]+", "_", stem.lower()).strip("_")
    if not parameters and len(name) <= LONGEST_NAME:
        return name
    text = json.dumps([stem, parameters], default=_stable_text, skipkeys=True)
    digest = hashlib.sha256(text.encode()).hexdigest()[:HASH_DIGITS]
    return f"{name[: LONGEST_NAME - HASH_DIGITS - 1]}_{digest}"


def _stable_text(value: object) -> object:
    """Stands for an argument in the same way in every process."""
    if isinstance(value, set | frozenset):
        return sorted(map(repr, value))
    if hasattr(value, "tolist"):
        return value.tolist()
    return re.sub(r" at 0x[0-9a-f]+", "", repr(value))


class Playable:
    #: Runs and models refuse rules that play random games differently. Raise this after a change
    #: that those might not show.
    rules_version: int = 1
    #: Only in a saved game: the version that its rules had when it was saved.
    saved_version: int | None = None

    _arguments: str
    _changes = 0

    def __new__(cls: type[Subclass], *args: Any, **kwargs: Any) -> Subclass:  # noqa: ANN401
        made = super().__new__(cls)
        arguments = [args, sorted(kwargs.items())] if args or kwargs else ""
        vars(made)["_arguments"] = arguments and make_name("", arguments)
        newly_made.append(made)
        return made

    def __setattr__(self, name: str, value: object) -> None:
        vars(self)["_changes"] = self._changes + 1
        super().__setattr__(name, value)

    def __deepcopy__(self: Subclass, memo: object) -> Subclass:
        return self

    def __repr__(self) -> str:
        return f"<agon game {self.name}>"

    @functools.cached_property
    def name(self) -> str:
        """What configs and models call it. By default, from its class and its arguments."""
        words = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", type(self).__name__)
        return make_name(f"py_{words}", self._arguments)

    def save(self, folder: PathLike) -> Path:
        """Writes the plug-in NAME.agon.py, which a program loads with `--plugin-dir FOLDER`."""
        from agon._registry import version_of

        version = version_of(self)
        source = self._source() + f'vars(game)["saved_version"] = {version}\n'
        return _plugin_files.write(Path(folder), self.name, source)

    def _source(self) -> str:
        """Python that makes this game, as the variable `game`."""
        return _plugin_files.pickled("game", self, type(self).__module__)
