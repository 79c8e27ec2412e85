"""Finding a board in another library's tensors, and the places of actions on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

# A tensor that is longer than this for its width is a list of features, and no board.
MOST_OBLONG = 2.5
# Values that are not small whole numbers are spread from 0 to this.
TOP_LEVEL = 15
# Such as a pass, and a swap of colours.
MOST_OFF_BOARD = 2
MOST_KINDS = 1024
# A stone may be captured at once, and leave its cell as it was.
LEAST_SHARE_CHANGED = 0.9
OFF_BOARD = (-1, 0)


def find_board(shape: Sequence[int], num_actions: int, planes_last: bool) -> NDArray[np.intp]:
    """For each row, column and plane, its index in the flat tensor. No board is one cell."""
    indices = np.arange(math.prod(shape)).reshape(shape)
    side = math.isqrt(shape[-1])
    if len(shape) == 2 and side * side == shape[-1] == num_actions:
        indices = indices.reshape(-1, side, side)
    elif len(shape) == 3 and planes_last:
        return indices
    sides = indices.shape[-2:]
    if len(sides) < 2 or max(sides) > MOST_OBLONG * min(sides):
        return indices.reshape(1, 1, -1)
    return np.ascontiguousarray(indices.reshape(-1, *sides).transpose(1, 2, 0))


class Quantiser:
    """Turns boards into small whole numbers, each plane over the range that it was shown."""

    def __init__(self, planes: int) -> None:
        self.least = self.most = np.zeros(planes, np.float32)
        self.fractional = np.zeros(planes, bool)
        self.gain: NDArray[np.float32] | None = None

    def see(self, board: NDArray[np.float32]) -> None:
        self.least = np.minimum(self.least, board.min(axis=(0, 1)))
        self.most = np.maximum(self.most, board.max(axis=(0, 1)))
        self.fractional |= (board % 1 != 0).any(axis=(0, 1))

    def settle(self) -> None:
        spread = self.most - self.least
        is_count = ~self.fractional & (spread <= TOP_LEVEL)
        if self.least.any() or not is_count.all():
            self.gain = np.where(is_count, 1, TOP_LEVEL / np.maximum(spread, 1e-9))

    def __call__(self, board: NDArray[np.float32]) -> NDArray[np.float32]:
        if self.gain is None:
            return board
        return np.rint((board - self.least) * self.gain).clip(0, 255)


@dataclass(frozen=True)
class Move:
    action: int
    changed_cells: set[int]

    @classmethod
    def between(
        cls, action: int, before: NDArray[np.float32], after: NDArray[np.float32]
    ) -> "Move":
        changed = (before != after).reshape(-1, before.shape[-1])
        # A plane that changes everywhere says something like whose turn it is.
        local = changed[:, ~changed.all(axis=0)]
        return cls(action, set(np.flatnonzero(local.any(axis=1)).tolist()))


def guess_action_places(
    cells: int, num_actions: int, moves: Sequence[Move]
) -> list[tuple[int, int]] | None:
    """Tries the two usual numberings, by cell and by kind, against what the moves changed."""
    kinds, off_board = divmod(num_actions, cells)
    if cells == 1 or not 1 <= kinds <= MOST_KINDS or off_board > MOST_OFF_BOARD:
        return None
    by_cell = [(cell, kind) for cell in range(cells) for kind in range(kinds)]
    by_kind = [(cell, kind) for kind in range(kinds) for cell in range(cells)]
    on_board = [move for move in moves if move.action < cells * kinds]
    for places in (by_cell, by_kind):
        hits = sum(places[move.action][0] in move.changed_cells for move in on_board)
        if hits > LEAST_SHARE_CHANGED * len(on_board):
            return places + [OFF_BOARD] * off_board
    return None
