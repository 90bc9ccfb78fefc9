"""Error curves: the ROC of the paper's Figure 11, FERET's verification rate, and the DET."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from egm_studio.drawing.palette import series, series_dash
from egm_studio.drawing.scene import Axis, Layer, Line, Markers, Plot
from egm_studio.evaluation.curves import Curve, det_scale
from egm_studio.evaluation.rates import ClaimCounts, Rates
from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.split import SET_NAMES
from egm_studio.faces.records import Role

CurveKind = Literal["roc", "verification", "det"]

FAR_NAME, FRR_NAME = "False acceptance rate, FAR", "False rejection rate, FRR"
_DET_TICKS = (0.0001, 0.001, 0.01, 0.1, 1, 2, 5, 10, 20, 40, 60, 80, 95)  # Percent.
_ROC_REACH = 4  # The axes end at this many times the worst EER, where the curves have flattened.


@dataclass(frozen=True, eq=False)
class Trace:
    """All that the plots need of one method on one set. `place` chooses its colour.

    `balanced` is the point of the curve where FAR and FRR are closest.
    `operating` is the test set's errors at the threshold fixed on the evaluation set, and
    `finest` is the lowest FAR above zero that the set can measure.
    """

    name: str
    place: int
    curve: Curve
    eer: float
    balanced: Rates
    operating: Rates | None
    finest: float
    sets: int
    claims: ClaimCounts

    @classmethod
    def of(cls, result: MethodResult, role: Role, place: int = 0) -> Self:
        sets = result.score_sets(role)
        operating = result.rates("test") if role == "test" and result.has("eval") else None
        finest = 1 / max(len(scores.impostor) for scores in sets)
        curve, eer = result.curve(role), result.eer(role)
        if len(sets) == 1:
            balanced = sets[0].rates_at(sets[0].roc.eer_threshold)
        else:  # No one threshold belongs to a mean curve.
            crossing = float(np.interp(0, curve.far - curve.frr, curve.far))
            balanced = Rates(crossing, crossing)
        return cls(
            result.name,
            place,
            curve,
            eer=eer,
            balanced=balanced,
            operating=operating,
            finest=finest,
            sets=len(sets),
            claims=result.claims(role),
        )


def curve_plot(traces: Sequence[Trace], role: Role, kind: CurveKind) -> Plot:
    """FRR against FAR on the "eval" or "test" set, or another `kind` of the same curves."""
    x, y = _axes(traces, kind)
    equal = np.linspace(0, 1, 201)[1:-1] ** 3 if kind == "verification" else np.array([0.0, 1.0])
    layers: list[Layer] = [curve_line(kind, Curve(equal, equal), "disabled", dash="dotted")]
    for trace in traces:
        label = f"{trace.name}: EER {100 * trace.eer:.2f}%"
        if trace.claims.are_few and len({other.claims for other in traces}) > 1:
            label += f" on {trace.claims}"
        colour, dash = series(trace.place), series_dash(trace.place)
        layers.append(curve_line(kind, trace.curve, colour, dash=dash, label=label))
    for trace in traces:
        layers.append(Markers(placed(kind, *trace.balanced), series(trace.place)))
        if trace.operating:
            point = placed(kind, *trace.operating)
            layers.append(Markers(point, series(trace.place), shape="diamond", size=1.4))
    layers.append(Markers([], "muted", label="FAR = FRR"))
    if any(trace.operating for trace in traces):
        layers.append(Markers([], "muted", shape="diamond", label="Evaluation set's threshold"))
    caption = "The equal error rate, EER, is the mean of FAR and FRR where they are closest."
    if any(trace.sets > 1 for trace in traces):
        caption = "The equal error rate, EER, is the splits' mean."
    corner: Any = "lower" if kind == "verification" else "upper"
    return Plot(layers, x, y, title=set_title(role, traces), caption=caption, free_corner=corner)


def set_title(role: Role, traces: Sequence[Trace]) -> str:
    """With the numbers of claims, if they are few and the same for every trace."""
    parts = [f"{SET_NAMES[role].capitalize()} set"]
    if (sets := max((trace.sets for trace in traces), default=1)) > 1:
        parts.append(f"mean of {sets} splits")
    if len({trace.claims for trace in traces}) == 1 and traces[0].claims.are_few:
        parts.append(str(traces[0].claims))
    return ", ".join(parts)


def curve_line(kind: CurveKind, curve: Curve, colour: str, **style: Any) -> Line:
    x, y = placed(kind, *curve).T
    return Line(x, y, colour, **style)


def placed(kind: CurveKind, far: ArrayLike, frr: ArrayLike) -> NDArray[np.float64]:
    """The points (n, 2) at which pairs of rates, given as fractions, lie on a plot."""
    rates = np.column_stack([np.atleast_1d(far), np.atleast_1d(frr)]).astype(float)
    if kind == "det":
        return det_scale(rates)
    return 100 * (rates * (1, -1) + (0, 1) if kind == "verification" else rates)


def _axes(traces: Sequence[Trace], kind: CurveKind) -> tuple[Axis, Axis]:
    finest = min((trace.finest for trace in traces), default=0.001)
    worst = max((trace.eer for trace in traces), default=0.1)
    if kind == "verification":
        far = Axis(FAR_NAME, "%", log=True, limits=(min(100 * finest, 10), 100))
        missed = max((np.interp(t.finest / 2, *t.curve) for t in traces), default=1.0)
        lowest = max(0.0, 10 * float(np.floor(9.9 - 10 * missed)))
        return far, Axis("Verification rate, 1 − FRR", "%", limits=(lowest, 101 - lowest / 100))
    if kind == "det":
        ticks = tuple((float(det_scale(tick / 100)), f"{tick:g}") for tick in _DET_TICKS)
        low, high = det_scale([min(0.8 * finest, 0.008), min(0.98, max(0.65, 2 * worst))])
        limits = float(low), float(high)
        return (
            Axis(FAR_NAME, "%", limits=limits, ticks=ticks),
            Axis(FRR_NAME, "%", limits=limits, ticks=ticks),
        )
    marked = max((max(*t.balanced, *t.operating or ()) for t in traces), default=0.0)
    reach = min(100.0, 10 * float(np.ceil(10 * max(_ROC_REACH * worst, 1.2 * marked, 0.01))))
    limits = -reach / 100, reach  # A curve along an axis stays in sight.
    return Axis(FAR_NAME, "%", limits=limits), Axis(FRR_NAME, "%", limits=limits)
