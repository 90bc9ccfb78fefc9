"""Whether learning helped: the cross-validated errors of a graph against its rectangle's."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from egm_studio.evaluation.uncertainty import TOO_FEW, Interval, compare, eer_interval
from egm_studio.study.diagnosis.cross_validation import cross_validated, rounds_of
from egm_studio.study.fold import Fold

ROUNDS = 5
_ITERATIONS = 1, 2, 3, 5, 8, 12, 20, 35, 60, 120


@dataclass(frozen=True, repr=False)
class Verdict:
    """`graph` and `rectangle` are cross-validated EERs, and `difference` the first less the second.

    Those that could not be measured are None, and the `sentence` then says why.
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


def chooses_nodes(fold: Fold) -> bool:
    """Whether the training images place the nodes."""
    return fold.settings.applies("graph") and fold.settings.graph in ("learned", "optimum")


def verdict_on(fold: Fold) -> Verdict:
    graph = cross_validated(fold, "the learned graph", ROUNDS)
    if graph is None:
        return Verdict("unclear", "There is too little to tell: no photo can be held out.")
    eer = eer_interval(graph, "eval")
    if not chooses_nodes(fold):
        sentence = f"This run learns no graph. Its cross-validated EER is {eer}."
        return Verdict("unclear", sentence, eer)
    rectangle = cross_validated(fold.using(graph="rectangle"), "the rectangle", ROUNDS)
    assert rectangle
    difference, before = (
        compare(graph, rectangle, "eval").difference,
        eer_interval(rectangle, "eval"),
    )
    learning: Literal["helps", "harms", "unclear"] = (
        "helps" if difference.high < 0 else "harms" if difference.low > 0 else "unclear"
    )
    finding = (
        "It is unclear whether learning helps" if learning == "unclear" else f"Learning {learning}"
    )
    change = (
        f"a change of {100 * difference.estimate:+z.2f} points (95% interval {difference.span})"
    )
    sentence = (
        f"{finding}: the cross-validated EER is {eer.estimate:.2%} against the rectangle's "
        f"{before.estimate:.2%}, on {graph.claims('eval')}"
    )
    sentence += f": {change}." if difference.is_known else f". {TOO_FEW}"
    return Verdict(learning, sentence, eer, before, difference)


def stops_of(fold: Fold, rounds: int = ROUNDS) -> Iterator[Stop]:
    """From the rectangle to the last iteration that anyone needs, at widening steps."""
    if not (fold.settings.applies("max_iterations") and (folds := rounds_of(fold.tuned, rounds))):
        return
    folds[0].prepare(folds[0].people)
    last = max([*folds[0].learning(person)][-1].steps[-1].iteration for person in folds[0].people)
    stopped = {0: fold.using(graph="rectangle")}
    stopped |= {n: fold.using(max_iterations=n) for n in _ITERATIONS if n < last}
    for iteration, one in (stopped | {last: fold}).items():
        result = cross_validated(one, "", rounds)
        assert result
        yield Stop(iteration, eer_interval(result, "eval"))
