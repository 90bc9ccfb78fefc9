"""Figures that move. The window's player and an exported file both follow these rules.

An animation is a row of beats. Position k is the rest after beat k, and the positions between
k - 1 and k are that beat's movement, followed by a pause in which to read it.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from egm_studio.drawing.scene import Figure

_MOVING = 0.6  # Of a beat.
_FRAME_SECONDS, _SHORTEST_SECONDS, _LINGERING_SECONDS = 0.1, 0.05, 2.0
_MOST_BETWEEN = 150  # Frames between the rests. A GIF is held in memory while it is made.


def moment(position: float) -> tuple[int, float]:
    """The beat at a position, and how far its movement has come: eased, from 0 to 1."""
    beat = math.ceil(position)
    share = min((position - beat + 1) / _MOVING, 1)
    return beat, share * share * (3 - 2 * share)


@dataclass(frozen=True)
class Animation:
    """`seconds` has each beat's length at the usual pace. Unless it is `smooth`, it jumps."""

    seconds: Sequence[float]
    figure_at: Callable[[float], Figure]
    smooth: bool = True

    def frames(self, pace: float = 1) -> list[tuple[float, float]]:
        """The position of each frame of a file, and for how many seconds it stays."""
        frames, owed = [(0.0, _LINGERING_SECONDS / 2 / pace)], 0.0
        for beat in range(1, len(self.seconds)):
            moving = _MOVING * self.seconds[beat] / pace
            parts = min(int(moving / _FRAME_SECONDS), 1 + _MOST_BETWEEN // len(self.seconds))
            owed += self.seconds[beat] / pace
            for part in range(1, parts if self.smooth else 0):
                frames.append((beat - 1 + _MOVING * part / parts, moving / parts))
                owed -= moving / parts
            is_last = beat == len(self.seconds) - 1
            if owed >= _SHORTEST_SECONDS or is_last:  # Players slow down any briefer frame.
                frames.append((beat, owed + is_last * _LINGERING_SECONDS))
                owed = 0
        return frames
