"""Starting runs."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, cast

from agon._configs import Settings, overrides_of, to_yaml
from agon._errors import AgonError, InputError
from agon._games import Game
from agon._loading import LoadedWorld, not_a_game, prepare_games
from agon._nashconv import MAX_STATES
from agon._native import PathLike, Place, client_for, core, require_libtorch
from agon._progress import new_display
from agon._registry import bind
from agon._runs import Run, check_workers
from agon._worlds import World

Config = PathLike | Mapping[str, Any] | Game | World


class _Submission:
    """What `train` and `sweep` make of the arguments that they share."""

    def __init__(self, config: Config, settings: Settings | None, keywords: dict[str, Any]) -> None:
        place = {key: keywords.pop(key) for key in Place.__annotations__ if key in keywords}
        self.client = client_for(cast(Place, place))
        prepare_games()
        self.overrides = overrides_of(settings) + overrides_of(keywords)
        if isinstance(config, LoadedWorld):
            self.overrides = config.overrides + self.overrides
            config = config.name
        self.name, self.config = _read(config, self.overrides)
        if not self.client.coordinator:
            require_libtorch()

    def run(self, run_id: str) -> Run:
        run = Run(self.client, run_id)
        game = run._game = run._python_game()
        if run.directory is not None and game is not None:
            game.save(run.directory / "plugin")
        return run


def _config_of_game(game: Game | World, overrides: list[str]) -> "core.Config":
    host = bind(game).host
    if host is not None:
        game._source()  # A game that daemons cannot have fails here, and leaves no run.
        chosen = any(
            text.startswith(("equilibrium.algorithm", "equilibrium.cfr")) for text in overrides
        )
        hidden = isinstance(game, Game) and game.hidden_information
        if hidden and not chosen and host.sample(0).positions > MAX_STATES:
            return core.Config.of_json(to_yaml({"equilibrium": {"game": game, "algorithm": "ppo"}}))
    return core.Config.of_game(game.name)


def _read(config: Config, overrides: list[str]) -> tuple[str, "core.Config"]:
    """Gives what a run of it is called by default, too."""
    if isinstance(config, Game | World):
        return config.name, _config_of_game(config, overrides)
    if isinstance(config, Mapping):
        return "run", core.Config.of_json(to_yaml(config))
    if not isinstance(config, str | os.PathLike):
        raise not_a_game(config)
    name = str(config)
    try:
        return name, core.Config.of_file(name)
    except AgonError:
        if Path(name).is_file() or name.partition("(")[0] not in core.game_names():
            raise
    return name, core.Config.of_game(name)


def train(
    config: Config,
    *,
    set: Settings | None = None,
    run_id: str | None = None,
    init_from: PathLike | Run | None = None,
    workers: int = 0,
    wait: bool = True,
    progress: bool = True,
    **keywords: Any,  # noqa: ANN401
) -> Run:
    """Trains, as `agon train` does, and gives the finished run.

    `config` is a preset's name, a file, a dict, or a game, which gets the method and the settings
    that suit it. `set` changes its keys, as in {"temporal.gamma": 0.99}, and so does a keyword such
    as `num_runs=3`. The keywords `data_dir`, `coordinator`, `token_file` and `tls_ca` say where.

    Ctrl-C stops a local run so that it can be resumed. With `wait=False` the run is only submitted:
    a cluster starts it, and a local one waits for `Run.resume`. A run that fails raises AgonError.
    """
    check_workers(workers)
    submission = _Submission(config, set, keywords)
    if isinstance(init_from, Run):
        init_from = init_from._name
    model = None if init_from is None else str(init_from)
    run = submission.run(
        core.submit(
            submission.client,
            submission.config,
            submission.overrides,
            model,
            run_id,
            submission.name,
        )
    )
    return run.resume(workers=workers, progress=progress) if wait else run


def sweep(
    config: Config,
    vary: Mapping[str, Iterable[Any]],
    *,
    set: Settings | None = None,
    run_id: str | None = None,
    max_runs: int = 64,
    workers: int = 0,
    wait: bool = True,
    progress: bool = True,
    **keywords: Any,  # noqa: ANN401
) -> list[Run]:
    """As `agon sweep`, trains each combination of `vary`, such as {"temporal.gamma": [0.9, 0.99]}.

    It checks all before it starts any, and the same call resumes it. A run that fails does not hold
    up the others, and is raised at the end. The other arguments are those of `train`.
    """
    check_workers(workers)
    submission = _Submission(config, set, keywords)
    variations = []
    for key, values in vary.items():
        if isinstance(values, str) or not isinstance(values, Iterable):
            raise InputError(f"vary needs a list of values for {key}")
        variations.append((key, [to_yaml(value) for value in values]))
    ids = core.submit_sweep(
        submission.client,
        submission.config,
        submission.overrides,
        variations,
        run_id,
        submission.name,
        max_runs,
    )
    runs = [submission.run(each) for each in ids]
    failures = []
    for number, run in enumerate(runs if wait else [], start=1):
        new_display(progress).note(f"run {number} of {len(runs)}: {run.id}")
        try:
            run.resume(workers=workers, progress=progress)
        except AgonError as error:
            failures.append(str(error))
    if failures:
        raise AgonError(
            "\n".join([f"{len(failures)} of {len(runs)} runs did not finish:", *failures])
        )
    return runs
