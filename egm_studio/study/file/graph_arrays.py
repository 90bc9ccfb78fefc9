"""A learned graph as plain arrays, and back."""

from typing import Final

import numpy as np

from egm_studio.engine.learning.expansion import Step
from egm_studio.study.file.archive import Arrays, Damaged
from egm_studio.study.file.document import GraphRecord
from egm_studio.study.learned import Learned

_KINDS: Final = ("start", "expand", "erase")
_MOST_STEPS = 10_000
_SITE_LISTS = ("nodes", "expanded", "added", "erased")
_AS_THEY_ARE = ("sites", "power", "held_out_power", "allowed", "pinned", "to_photo")


def graph_arrays(learned: Learned) -> Arrays:
    lists = [[getattr(step, name) for name in _SITE_LISTS] for step in learned.steps]
    table = [
        [_KINDS.index(step.kind), step.iteration, *map(len, own)]
        for step, own in zip(learned.steps, lists, strict=True)
    ]
    arrays = {name: getattr(learned, name) for name in _AS_THEY_ARE}
    if learned.whole_graph_held_out:
        arrays["held_out_separation"] = np.array(learned.whole_graph_held_out, np.float64)
    return {name: array for name, array in arrays.items() if array is not None} | {
        "steps": np.array(table, np.int32),
        "step_sites": np.concatenate([sites for own in lists for sites in own]).astype(np.int32),
        "energy": np.array([step.energy for step in learned.steps], np.float64),
        "optimum_energy": np.array(learned.optimum_energy, np.float64),
    }


def graph_from(record: GraphRecord, arrays: Arrays) -> Learned:
    """Undo `graph_arrays`, refusing arrays that do not belong together."""

    def checked(name: str, kinds: str, *shape: int | None) -> np.ndarray:
        array = arrays.get(name)
        if (
            array is None
            or array.dtype.kind not in kinds
            or array.ndim != len(shape)
            or any(size not in (None, has) for size, has in zip(shape, array.shape, strict=True))
        ):
            raise Damaged(f"{record.arrays}/{name}.npy is missing or malformed")
        return array

    sites, table = checked("sites", "iu", None, 2), checked("steps", "i", None, 6)
    kinds, iterations, counts = table[:, 0], table[:, 1], table[:, 2:]
    indices = checked("step_sites", "i", sum(counts.ravel().tolist())).astype(np.intp)
    if not (
        0 < len(table) <= _MOST_STEPS
        and table.itemsize >= 4
        and kinds[0] == 0
        and np.all(table >= 0)
        and np.all(kinds < len(_KINDS))
        and np.all(counts[:, 0] > 0)
        and np.all((indices >= 0) & (indices < len(sites)))
    ):
        raise Damaged(f"the steps in {record.arrays} do not fit their lattice")
    lists = iter(np.split(indices, counts.cumsum()[:-1]))
    energies = checked("energy", "f", len(table)).tolist()
    steps = tuple(
        Step(_KINDS[kind], iteration, energy=energy, **{name: next(lists) for name in _SITE_LISTS})
        for kind, iteration, energy in zip(
            kinds.tolist(), iterations.tolist(), energies, strict=True
        )
    )
    held_out = checked("held_out_power", "f", len(sites)) if "held_out_power" in arrays else None
    whole_graph = []
    if "held_out_separation" in arrays:
        graphs = sum(step.kind != "expand" for step in steps)
        whole_graph = checked("held_out_separation", "f", graphs).tolist()
    return Learned(
        person=record.person,
        training=record.training,
        measure=record.measure,
        sites=sites,
        steps=steps,
        power=checked("power", "f", len(sites)),
        held_out_power=held_out,
        allowed=checked("allowed", "b", len(sites)),
        pinned=checked("pinned", "b", len(sites)),
        optimum_energy=checked("optimum_energy", "f").item(),
        to_photo=checked("to_photo", "f", 2, 3),
        notes=record.notes,
        whole_graph_held_out=tuple(whole_graph),
    )
