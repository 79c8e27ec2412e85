"""Answers the C++ half's questions about games that are written in Python.

libs/plugins/python/host.h describes the messages. A daemon asks a process that runs `main`.
"""

import json
import operator
import os
import signal
import socket
import struct
import sys
import threading
import traceback
import types
from collections.abc import Callable, Sequence
from pathlib import Path

from agon._errors import InputError
from agon._games import Game
from agon._sampling import Sample, sample_rules
from agon._turn_rules import TurnRules
from agon._world_rules import PettingZooWorld, WorldRules
from agon._worlds import World

PROTOCOL = 1
# The game's number, the question and its argument. The history follows.
REQUEST = struct.Struct("iii")
LENGTH = struct.Struct("I")
ANSWERED = b"\0"
FAILED = b"\1"
# A run's reason for failing has room for this much.
MOST_TRACEBACK_BYTES = 3500
VERSIONS = 999_999_999


def _rules_of(game: Game | World) -> TurnRules | WorldRules:
    if isinstance(game, PettingZooWorld):
        return WorldRules(game)
    assert isinstance(game, Game)
    return TurnRules(game)


class Host:
    def __init__(self, games: Sequence[Game | World]) -> None:
        self.rules = [_rules_of(game) for game in games]
        self.lock = threading.RLock()
        self.versions = [
            game.saved_version or self._version(index, game) for index, game in enumerate(games)
        ]

    def sample(self, index: int) -> Sample:
        rules = self.rules[index]
        return sample_rules(rules if isinstance(rules, TurnRules) else rules.world)

    def _version(self, index: int, game: Game | World) -> int:
        return (self.sample(index).digest + operator.index(game.rules_version)) % VERSIONS + 1

    def describe(self) -> str:
        games = [
            rules.describe() | {"rules_version": version}
            for rules, version in zip(self.rules, self.versions, strict=True)
        ]
        return json.dumps({"protocol": PROTOCOL, "games": games})

    def answer(self, request: bytes) -> bytes:
        game, question, argument = REQUEST.unpack_from(request)
        rules: TurnRules | WorldRules = self.rules[game]
        return rules.answer(question, argument, request[REQUEST.size :])

    def answer_in_process(self, request: bytes) -> bytes:
        """An exception of the game's is left to reach whoever called Agon."""
        with self.lock:
            return ANSWERED + self.answer(request)


def _reply(work: Callable[[bytes], bytes], request: bytes) -> bytes:
    try:
        return ANSWERED + work(request)
    except BaseException as error:
        frames = error.__traceback__
        while frames and frames.tb_frame.f_globals.get("__name__", "").startswith("agon._"):
            frames = frames.tb_next
        text = "".join(traceback.format_exception(type(error), error, frames)).strip()
        encoded = text.encode(errors="replace")
        half = MOST_TRACEBACK_BYTES // 2
        if len(encoded) > MOST_TRACEBACK_BYTES:
            encoded = encoded[:half] + b"\n...\n" + encoded[-half:]
        return FAILED + encoded


def _run_plugin(path: Path, source: bytes) -> list[Game | World]:
    """Gives the games that the file's variables hold."""
    module = sys.modules["agon_plugin"] = types.ModuleType("agon_plugin")
    module.__file__ = str(path)
    sys.path.append(str(path.resolve().parent))
    exec(compile(source, path, "exec"), vars(module))
    games = {id(value): value for value in vars(module).values() if isinstance(value, Game | World)}
    if not games:
        raise InputError("it makes no game; it needs a line such as: game = MyGame()")
    return list(games.values())


def main() -> None:
    # Whoever started it decides when it ends, by closing the socket.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    channel = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    requests = channel.makefile("rb")
    host: Host | None = None

    def answer(request: bytes) -> bytes:
        nonlocal host
        if host is not None:
            return host.answer(request)
        path, _, source = request.partition(b"\0")
        host = Host(_run_plugin(Path(os.fsdecode(path)), source))
        return host.describe().encode()

    while length := requests.read(LENGTH.size):
        reply = _reply(answer, requests.read(LENGTH.unpack(length)[0]))
        channel.sendall(LENGTH.pack(len(reply)) + reply)
