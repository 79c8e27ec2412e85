"""The run that is trained twice, and the comparison of the two."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .overlay import TOKEN_FILE
from .processes import output, require, wait_for

RUN = "disturbed"
# Enough that the run outlasts every disturbance.
GENERATIONS = 150
SMOKE_RUN = ["train", "smoke/connect_four", "--set=device=cpu", "--set=learner_threads=1"]
TRAIN = [
    *SMOKE_RUN,
    f"--run-id={RUN}",
    f"--set=alphazero.generations={GENERATIONS}",
    "--set=checkpoint_every=10",
    "--set=alphazero.evaluation.every=10",
]


@dataclass(frozen=True)
class Client:
    """The agon command, on a cluster."""

    address: str

    def command(self, *words: str) -> list[str]:
        return ["agon", f"--coordinator={self.address}", f"--token-file={TOKEN_FILE}", *words]

    def ask(self, *words: str) -> Any:  # noqa: ANN401
        return json.loads(output(*self.command(*words, "--json")))

    def generation(self) -> int:
        """Fails if the run has ended, since a disturbance would then show nothing."""
        status = self.ask("status", RUN)
        require(status["state"] == "running", f"the run is {status['state']} {status['reason']}")
        return int(status["done"])

    def wait_for_progress(self) -> None:
        """Two more generations, since the first may have been all but finished already."""
        seen: list[int] = []

        def advanced() -> bool:
            seen.append(self.generation())
            return seen[-1] >= seen[0] + 2

        wait_for("the run to advance", advanced)


def checkpoints(run: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in (run / "checkpoints").iterdir()}


def compare_with_local_run(pulled: Path) -> None:
    output("agon", "verify", pulled)
    output("agon", *TRAIN, "--data-dir=local")
    local = Path("local") / RUN
    expected, actual = checkpoints(local), checkpoints(pulled)
    differing = sorted(name for name in expected | actual if expected.get(name) != actual.get(name))
    require(expected and not differing, f"checkpoints differ from the local run's: {differing}")
    games = output("agon", "games", local).splitlines()
    require(games and output("agon", "games", pulled).splitlines() == games, "the games differ")
    print(f"all {len(expected)} checkpoint files and {len(games)} games equal the local run's")
