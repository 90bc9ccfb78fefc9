"""Which samples share a block, and what is remembered of each block.

An image's results do not depend on its neighbours, so neither changes any result.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from egm_studio.engine.cache import Cache, Caches, key_of
from egm_studio.engine.jets.compute import Block, jet_block, packing_of
from egm_studio.engine.samples import Sample
from egm_studio.engine.settings import Settings, Stage

Item = TypeVar("Item")
Value = TypeVar("Value")

_SLACK = 1.2  # How many lanes may be worked on for each that is wanted.


class Visit(Block):
    """A block in one thread's hands.

    What is found in it goes into `matches` under its `key`, and its `scratch` ends with the visit.
    """

    key = ""
    matches = Cache(0)
    scratch: dict[Hashable, Any]


def block_of(
    samples: Sequence[Sample], settings: Settings, caches: Caches, keep: bool = True
) -> Visit:
    """The jets of up to 16 samples, from the cache if it has them."""
    key = key_of([sample.key for sample in samples], settings.key(Stage.JETS))
    if (jets := caches.jets.find(key)) is None:
        jets = jet_block([sample.image_for(settings) for sample in samples], settings)
        if keep:
            caches.jets.keep(key, jets)
    block: Visit = jets.view(Visit)
    block.key, block.matches = key, caches.matches
    block.packing, block.scratch = packing_of(jets), {}
    return block


def remembered_each(
    block: np.ndarray,
    keys: Mapping[Item, Hashable],
    compute: Callable[[list[Item]], Iterable[Value]],
) -> list[Value]:
    """What `compute` finds in the block for each item, which its key must name in full.

    Nothing is remembered of a plain array.
    """
    if not (isinstance(block, Visit) and block.key):
        return list(compute(list(keys)))
    return block.matches.get_each({item: (block.key, key) for item, key in keys.items()}, compute)


def laid_out(samples: Sequence[Sample], caches: Caches) -> tuple[Sequence[Sample], np.ndarray]:
    """Samples to be cut into blocks, and the position among them of each of `samples`.

    Folds that differ by a few images keep one layout, and so the same blocks.
    """
    for earlier in reversed(caches.layouts.copy()):
        if not len(samples) / _SLACK <= len(earlier) <= len(samples) * _SLACK:
            continue
        known = {sample.key for sample in earlier}
        layout = [*earlier, *(sample for sample in samples if sample.key not in known)]
        if len(layout) <= len(samples) * _SLACK:
            with suppress(ValueError, IndexError):  # Another thread changed them.
                caches.layouts.remove(earlier)
            break
    else:
        layout = list(samples)
    caches.layouts.append(layout)
    position_of = {sample.key: position for position, sample in enumerate(layout)}
    return layout, np.array([position_of[sample.key] for sample in samples], np.intp)
