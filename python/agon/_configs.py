"""Python's values, as configs and overrides."""

import json
import os
from collections.abc import Mapping
from typing import Any

from agon._errors import InputError
from agon._games import Game
from agon._registry import bind
from agon._worlds import World

# From a config's key, such as "temporal.gamma", to its value.
Settings = Mapping[str, Any]


def _plain(value: object) -> object:
    if isinstance(value, Game | World):
        bind(value)
        return value.name
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise InputError(f"a config cannot hold a {type(value).__name__}")


def to_yaml(value: object) -> str:
    """As JSON, which is YAML too. A game is written as its name."""
    return json.dumps(value, default=_plain, ensure_ascii=False)


def overrides_of(settings: Settings | None) -> list[str]:
    if settings is not None and not isinstance(settings, Mapping):
        raise TypeError('set takes a dict, such as {"temporal.gamma": 0.99}')
    return [f"{key}={to_yaml(value)}" for key, value in (settings or {}).items()]
