import numpy as np
import pytest
from skimage.color import deltaE_cie76, rgb2lab

from egm_studio.drawing.palette import rgba, series

MEANINGS = ["genuine", "impostor", "training", "evaluation", "test", "right", "wrong", "warning"]


@pytest.mark.parametrize("dark", [False, True])
def test_no_run_has_the_colour_of_another_or_of_a_meaning(dark):
    names = [*map(series, range(6)), *MEANINGS]
    lab = rgb2lab(np.array([rgba(name, dark)[:3] for name in names]) / 255)
    gaps = deltaE_cie76(lab[:, None], lab[None])
    assert gaps[np.triu_indices(len(names), 1)].min() > 20
