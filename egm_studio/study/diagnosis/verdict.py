"""Whether learning helped: the cross-validated errors of a graph against its rectangle's."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Literal, NamedTuple

import numpy as np

from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.uncertainty import FEWEST_CLIENTS, Interval, eer_interval, student
from egm_studio.study.diagnosis.cross_validation import cross_validated, rounds_of
from egm_studio.study.fold import Fold

_ROUNDS, _COSTLY_ROUNDS = 5, 3  # Three still hold out each of five photos.
_LEAST_FAR = 0.001
_ITERATIONS = 1, 2, 3, 5, 8, 12, 20, 35, 60, 120


@dataclass(frozen=True, repr=False)
class Verdict:
    """`graph` and `rectangle` are cross-validated EERs. `difference` decides the verdict.

    It is the change that learning makes to the false rejects, averaged over thresholds. What
    could not be measured is None, and the `sentence` then says why.
    """

    learning: Literal["helps", "harms", "unclear"]
    sentence: str
    graph: Interval | None = None
    rectangle: Interval | None = None
    difference: Interval | None = None

    def __repr__(self) -> str:
        return self.sentence


class Stop(NamedTuple):
    """The cross-validated `eer` if learning stops after an `iteration`; 0 is the rectangle."""

    iteration: int
    eer: Interval


def verdict_on(fold: Fold) -> Verdict:
    rounds = _rounds_for(fold)
    graph = cross_validated(fold, "the learned graph", rounds)
    if graph is None:
        return Verdict("unclear", "There is too little to tell: no photo can be spared.")
    finding = "This run learns no graph."
    if fold.settings.applies("graph") and fold.settings.graph in ("learned", "optimum"):
        if rectangle := cross_validated(fold.using(graph="rectangle"), "the rectangle", rounds):
            return verdict_from(graph, rectangle)
        finding = "The masks leave no rectangle to compare this run with."
    eer = eer_interval(graph, "eval")
    return Verdict("unclear", f"{finding} Its cross-validated EER is {eer}.", eer)


def verdict_from(graph: MethodResult, rectangle: MethodResult) -> Verdict:
    """The interval decides, unless the EERs point the other way."""
    eer, before = eer_interval(graph, "eval"), eer_interval(rectangle, "eval")
    change = _paired(graph, rectangle)
    learning: Literal["helps", "harms", "unclear"] = "unclear"
    if change.high < 0 and eer.estimate <= before.estimate:
        learning = "helps"
    elif change.low > 0 and eer.estimate >= before.estimate:
        learning = "harms"
    size = f"{100 * change.estimate:+z.2f} points (95% interval {change.span})"
    opening = (
        "It is unclear whether learning helps" if learning == "unclear" else f"Learning {learning}"
    )
    finding = f"{opening}: averaged over thresholds, it changes false rejects by {size}."
    if not change.is_known:
        finding = (
            f"There is too little to tell: that takes {FEWEST_CLIENTS} clients with two photos."
        )
    sentence = (
        f"{finding} The cross-validated EER is {eer.estimate:.2%} against the rectangle's "
        f"{before.estimate:.2%}, on {graph.claims('eval')}."
    )
    return Verdict(learning, sentence, eer, before, change)


def mean_false_rejects(result: MethodResult) -> dict[str, float]:
    """Each client's FRR, averaged over thresholds whose FARs lie evenly on a DET plot's log axis.

    An EER moves only when a claim crosses one threshold, so a few photos measure it poorly.
    """
    shares = defaultdict(list)
    for scores in result.fold_scores("eval"):
        genuine, impostor = scores.is_genuine, scores.impostor
        far = 1 - np.searchsorted(impostor, scores.values[genuine]) / len(impostor)
        rejecting = 1 - np.log(np.maximum(far, _LEAST_FAR)) / np.log(_LEAST_FAR)
        for client, share in zip(scores.client_index[genuine], rejecting, strict=True):
            shares[scores.clients[client]].append(share)
    return {client: fmean(own) for client, own in shares.items()}


def _rounds_for(fold: Fold) -> int:
    """Training on many virtual samples is slow."""
    references = fold.gallery.with_virtual(fold.gallery.training[:1])
    return _ROUNDS if len(references) <= 2 else _COSTLY_ROUNDS


def _paired(first: MethodResult, second: MethodResult) -> Interval:
    """The mean difference of `mean_false_rejects`, with Student's interval over the clients."""
    one, other = mean_false_rejects(first), mean_false_rejects(second)
    changes = [one[client] - other[client] for client in one]
    mean, count = fmean(changes), len(changes)
    if count < FEWEST_CLIENTS:
        return Interval(mean)
    reach = float(student(count - 1)) * stdev(changes) / count**0.5
    return Interval(mean, mean - reach, mean + reach)


def stops_of(fold: Fold, rounds: int | None = None) -> Iterator[Stop]:
    """From the rectangle to the last iteration that anyone needs, at widening steps."""
    rounds = rounds or _rounds_for(fold)
    if not (fold.settings.applies("max_iterations") and (folds := rounds_of(fold.tuned, rounds))):
        return
    folds[0].prepare(folds[0].people)
    last = max([*folds[0].learning(person)][-1].steps[-1].iteration for person in folds[0].people)
    stopped = {0: fold.using(graph="rectangle")}
    stopped |= {n: fold.using(max_iterations=n) for n in _ITERATIONS if n < last}
    for iteration, one in (stopped | {last: fold}).items():
        if result := cross_validated(one, "", rounds):
            yield Stop(iteration, eer_interval(result, "eval"))
