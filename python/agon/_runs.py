"""Reading and resuming runs."""

import json
import operator
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from agon import _registry
from agon._configs import Settings, overrides_of
from agon._daemons import plugins_for_daemons
from agon._errors import InputError
from agon._games import Game
from agon._loading import prepare_games
from agon._native import PathLike, Place, client_for, core
from agon._progress import new_display
from agon._worlds import World

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from agon._players import Player

Row = dict[str, Any]

MOST_WORKERS = 1024


def _flatten(nested: Mapping[str, Any], prefix: str = "") -> Row:
    row: Row = {}
    for key, value in nested.items():
        row |= (
            _flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return row


def check_workers(workers: int) -> None:
    if not 0 <= operator.index(workers) <= MOST_WORKERS:
        raise InputError(f"workers must be from 1 to {MOST_WORKERS}, or 0 for the default")


class Run:
    """A run, live or stopped, in a folder or on a cluster. `train` and `Run.open` give one."""

    def __init__(self, client: "core.Client", name: str) -> None:
        self._client = client
        run_id, data_dir = core.locate(client, name)
        #: Its name among the runs of its folder or cluster.
        self.id = run_id
        #: None on a cluster.
        self.directory = None if client.coordinator else Path(data_dir, run_id).absolute()
        # What the C++ half finds it by, whatever the working directory.
        self._name = str(self.directory or run_id)
        # If this process has started it on a game that is written in Python.
        self._game: Game | World | None = None

    @classmethod
    def open(cls, run: PathLike, **place: "Unpack[Place]") -> "Run":
        """Takes a run's folder, or its id with `data_dir=` or `coordinator=`."""
        return cls(client_for(place), str(run))

    def __repr__(self) -> str:
        return f"<agon.Run {self._name}>"

    def status(self) -> Row:
        """As `agon status --json`: its `state`, its progress, and its `reason` if it failed."""
        self._prepare_game()
        return core.status(self._client, self._name)

    def config(self) -> Row:
        """Its whole config, with the defaults filled in."""
        return core.config(self._client, self._name)

    def results(self) -> list[Row]:
        """A row for each seed, as `agon results` gives them."""
        self._prepare_game()
        return core.results(self._client, self._name)

    def metrics(self) -> list[Row]:
        """A row for each line of metrics.jsonl, with columns such as "training.policy_loss"."""
        lines = core.metrics(self._client, self._name).splitlines()
        return [_flatten(json.loads(line)) for line in lines]

    def games(
        self,
        *,
        seed: int | None = None,
        generation: int | None = None,
        boards: bool = False,
        limit: int | None = None,
    ) -> list[Row]:
        """A row for each recorded game, as `agon games --json` gives them."""
        if limit is not None and limit < 0:
            raise InputError(f"limit must be at least 0, not {limit}")
        self._prepare_game()
        most = sys.maxsize if limit is None else limit
        return core.games(self._client, self._name, seed, generation, boards, most)

    def resume(
        self, set: Settings | None = None, *, workers: int = 0, progress: bool = True
    ) -> "Run":
        """Trains on to the end, or waits for whoever is doing so. It gives the run itself.

        `set` changes the keys that `agon resume --set` may. A game that is written in Python must
        have been made in this process, or loaded with `load_plugins`.
        """
        check_workers(workers)
        self._prepare_game()
        overrides = overrides_of(set)
        display = new_display(progress)
        try:
            if self.directory is None:
                core.resume(self._client, self._name, overrides, workers, [], display)
            else:
                with plugins_for_daemons(self._python_game()) as folders:
                    core.resume(self._client, self._name, overrides, workers, folders, display)
        except KeyboardInterrupt:
            display.end()
            display.note(
                f"interrupted; agon.Run.open({self._name!r}).resume() goes on"
                if self.directory
                else f"run {self.id} goes on, on its cluster"
            )
            raise
        return self

    def player(self, model: str | int = "best", *, seed: int | None = None) -> "Player":
        """Its "best", "latest" or "previous" model, or a generation's. Of several, name a seed."""
        from agon._players import Player

        self._prepare_game()
        trial = "" if seed is None else f":seed-{seed}"
        return Player(self._client, f"{self._name}{trial}:{model}")

    def _prepare_game(self) -> None:
        prepare_games()
        if self._game is not None:
            _registry.bind(self._game)

    def _python_game(self) -> Game | World | None:
        sections = (section for section in self.config().values() if isinstance(section, dict))
        names = (section["game"] for section in sections if "game" in section)
        return _registry.python_game(next(names, ""))


def summary(runs: Iterable[Run | PathLike], **place: "Unpack[Place]") -> list[Row]:
    """A row for each run, as `agon results --summary` gives them.

    It has the keys in which the runs differ, and each figure's mean over seeds as NAME, with its
    95% interval as NAME_low and NAME_high.
    """
    listed = [runs] if isinstance(runs, str | Run | Path) else runs
    opened = [run if isinstance(run, Run) else Run.open(run, **place) for run in listed]
    if len({run._client.coordinator for run in opened}) > 1:
        raise InputError("the runs must all be local, or all on one cluster")
    prepare_games()
    return core.summary(opened[0]._client, [run._name for run in opened]) if opened else []
