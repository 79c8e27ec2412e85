"""What a local run's daemons need from this process."""

import contextlib
import tempfile
from collections.abc import Iterator

from agon._games import Game
from agon._native import require_libtorch
from agon._plugins import plugin_folders
from agon._worlds import World


@contextlib.contextmanager
def plugins_for_daemons(python_game: Game | World | None) -> Iterator[list[str]]:
    """The folders that this process has loaded, and a private one with a game written in it."""
    require_libtorch()
    with tempfile.TemporaryDirectory(prefix="agon-plugin-") as folder:
        if python_game is None:
            yield plugin_folders
        else:
            python_game.save(folder)
            yield [*plugin_folders, folder]
