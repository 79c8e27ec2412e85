"""Plays a model against itself over GTP on a short clock, and counts its losses on time."""

import argparse
import subprocess
import time

from strength import AGON


class Engine:
    def __init__(self, model: str) -> None:
        self.process = subprocess.Popen(
            [AGON, "gtp", model, "--resign-below=-1"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def ask(self, command: str) -> str:
        assert self.process.stdin is not None
        assert self.process.stdout is not None
        print(command, file=self.process.stdin, flush=True)
        answer = "".join(iter(self.process.stdout.readline, "\n"))
        if not answer.startswith("="):
            raise SystemExit(f"{command}: {answer}")
        return answer[1:].strip()


def play(engine: Engine, seconds: int, tells_time: bool) -> float:
    """Gives the least time that a player had left. A controller counts in whole seconds."""
    engine.ask("clear_board")
    engine.ask(f"time_settings {seconds} 0 0")
    left = {"b": float(seconds), "w": float(seconds)}
    moves: list[str] = []
    while moves[-2:] != ["pass", "pass"]:
        colour = "bw"[len(moves) % 2]
        if tells_time:
            engine.ask(f"time_left {colour} {int(left[colour])} 0")
        start = time.monotonic()
        moves.append(engine.ask(f"genmove {colour}"))
        left[colour] -= time.monotonic() - start
    return min(left.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", help="of a game with passes")
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--seconds", type=int, default=1, help="each player's, for a whole game")
    args = parser.parse_args()
    engine = Engine(args.model)
    left = [play(engine, args.seconds, tells_time=game % 2 == 1) for game in range(args.games)]
    engine.ask("quit")
    lost = sum(seconds < 0 for seconds in left)
    print(f"{lost} of {args.games} games lost on time; the least time left was {min(left):.3f} s")


if __name__ == "__main__":
    main()
