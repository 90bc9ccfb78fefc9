import io

import numpy as np
import pytest
from PIL import Image, ImageSequence

from egm_studio.drawing import scene
from egm_studio.drawing.animation import Animation
from egm_studio.drawing.sizes import PACES
from egm_studio.drawing.to_gif import to_gif


@pytest.mark.parametrize("pace", PACES)
@pytest.mark.parametrize("seconds", [[1.5] * 11, [1.5] * 101, [0.02] * 300])
def test_frames_keep_the_pace_and_stay_few(seconds, pace):
    positions, durations = zip(*Animation(seconds, None).frames(pace), strict=True)
    assert sum(durations) == pytest.approx((sum(seconds[1:]) + 1) / pace + 2)
    assert min(durations) >= 0.05 and len(positions) <= len(seconds) + 150
    assert list(positions) == sorted(set(positions)) and positions[-1] == len(seconds) - 1


def test_a_frame_of_a_gif_leaves_nothing_in_the_next():
    face = scene.Bitmap(np.full((9, 9), 128))

    def figure_at(position):
        return scene.Figure([scene.ImagePanel([face, scene.Markers((2 + 4 * (position % 2), 4))])])

    gif = Image.open(io.BytesIO(to_gif(Animation([1] * 3, figure_at, smooth=False))))
    first, second, third = (np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(gif))
    assert first.shape == (720, 1280, 3) and (first == third).all() and (first != second).any()
