"""E_g(r) against the iteration: the paper's Figure 8, with the evaluation curve beside it."""

import numpy as np

from egm_studio.drawing.scene import Axis, Layer, Line, Plot, Rule, subscript
from egm_studio.study.learned import Learned

E_G = f"E{subscript('g')}"

_WIDE_RANGE = 25


def energy_plot(learned: Learned, step: int | None = None, before: Learned | None = None) -> Plot:
    """With a `step`, a cursor stands there and what is still to come is faint.

    Step 2i is the erasure of iteration i, and its expansion lies half an iteration earlier.
    `before` is the learning of the run that stands beside it.
    """
    reached = len(learned.energy) if step is None else step // 2 + 1
    layers: list[Layer] = []
    shown = [learned.optimum_energy]
    for one in filter(None, (before, learned)):
        for name, energy in (("training", one.energy), ("evaluation", one.held_out_energy)):
            x = np.arange(len(energy))
            shown += energy
            if energy and one is not learned:
                layers.append(Line(x, energy, name, dash="dash-dot", label=f"{name}, other run"))
            elif energy:
                held_out = name == "evaluation"
                layers += [
                    Line(x, energy, "disabled", width=0.6),
                    Line(
                        x[:reached], energy[:reached], name, label=name,
                        dash="dashed" if held_out else "solid",
                        marker="square" if held_out else "circle",
                    ),
                ]  # fmt: skip
    last = max(1, *(len(one.energy) - 1 for one in (before or learned, learned)))
    optimum = [learned.optimum_energy] * 2
    layers.insert(0, Line([0, last], optimum, "muted", dash="dotted", label="lattice optimum"))
    if step is not None:
        layers.append(Rule(step / 2, "selected", draggable=True))
    log = min(shown) > 0 and max(shown) > _WIDE_RANGE * min(shown)
    y = Axis(f"Graph power {E_G}", log=log, limits=(None if log else 0, None))
    return Plot(layers, Axis("Iteration", integer=True), y)


def gain_remark(learned: Learned) -> str:
    """The evaluation gain in a few words, or "" where it is not known."""
    gain = learned.held_out_gain
    if gain is None or len(learned.steps) == 1:
        return ""
    return f"evaluation gain {gain:.2f}"
