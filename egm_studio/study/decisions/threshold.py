"""The threshold at which a fold's claims are decided, and whether its images support one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from egm_studio.engine.scoring.strangers import foresees_strangers, strangers_of
from egm_studio.errors import InputError
from egm_studio.evaluation.protocols.people import spread_over
from egm_studio.evaluation.rates import Roc
from egm_studio.evaluation.split import Split
from egm_studio.faces.records import Role
from egm_studio.study.fold import Fold

MOST_FALSE_ACCEPTS, MOST_FALSE_REJECTS = 0.1, 0.3
_AIM_OF_A_CLAIM, _AIM_OF_A_PROBE = 0.05, 0.08  # False accepts, where few stand for all strangers.
_FEWEST_PAIRS, _FEWEST_GENUINE = 30, 12  # Of a client and an impostor person; of claims.
_MOST_RECENTRED, _MOST_HELD_OUT = 8, 36  # Clients; more cost time and tell little more.
_ROUNDS = 3


@dataclass(frozen=True)
class Threshold:
    """`rule` says where the `value` came from or, where that is None, why there is none."""

    value: float | None
    rule: str

    @property
    def supported(self) -> bool:
        return self.value is not None


def threshold_of(fold: Fold, among: int = 1) -> Threshold:
    """The score from which a claim is accepted. No test image has a part in it.

    A probe tried against `among` clients has as many chances to pass, so it must score more.
    """
    key = "threshold", fold.scores_key("eval"), among
    return fold.results.get(key, lambda: _find(fold, among))


def evaluation_suffices(fold: Fold) -> bool:
    """Whether the evaluation set can set the threshold. Borrowed impostors are too easy for it."""
    return not fold.cohort and _are_enough([fold.split])


def _find(fold: Fold, among: int) -> Threshold:
    if evaluation_suffices(fold):
        return _measured(fold.scores("eval").roc, MOST_FALSE_ACCEPTS / among, "the evaluation set")
    if len(fold.people) < 2:
        return Threshold(None, "a threshold needs photos of a second person from the same source")
    aim = min(_AIM_OF_A_CLAIM, _AIM_OF_A_PROBE / among)
    if foresees_strangers(fold.settings):
        return _foreseen(fold, aim)
    if roc := _held_out_roc(fold.tuned):
        return _measured(roc, aim, "people left out of training")
    return Threshold(
        None,
        "there are too few photos to measure this method's errors; add people and photos, or use "
        "the method robust",
    )


def _measured(roc: Roc, false_accepts: float, source: str) -> Threshold:
    """Equal errors, unless they let too many impostors in."""
    cautious = float(roc.thresholds[np.argmax(roc.far <= false_accepts)])
    value, share = max(roc.eer_threshold, cautious), f"{100 * false_accepts:.2g}% of impostors"
    if (rejected := roc.rates_at(value).frr) > MOST_FALSE_REJECTS:
        return Threshold(
            None,
            f"on {source}, this method rejects {rejected:.0%} of people's own photos when it "
            f"accepts {share}",
        )
    if value == roc.eer_threshold:
        return Threshold(value, f"equal errors on {source}")
    return Threshold(value, f"accepting {share} on {source}")


def _foreseen(fold: Fold, false_accepts: float) -> Threshold:
    people = spread_over(fold.people, _MOST_RECENTRED)
    clients = [fold.gallery.clients[person] for person in people]
    strangers = strangers_of(fold.gallery, clients, fold.verifiers(people))
    rule = "the other clients, each left out in turn as a stranger"
    return Threshold(strangers.score_reached_by(false_accepts), rule)


def _held_out_roc(fold: Fold) -> Roc | None:
    """The claims of several rounds of training, or None if they would be too few."""
    rounds = list(_rounds(fold))
    if not _are_enough([one.split for one in rounds], repeats=_ROUNDS - 1):
        return None
    try:
        scores = [one.scores("eval") for one in rounds]
    except InputError:  # The method cannot train on what is left.
        return None
    return Roc.of(
        np.concatenate([one.genuine for one in scores]),
        np.concatenate([one.impostor for one in scores]),
    )


def _rounds(fold: Fold) -> Iterator[Fold]:
    """In each, some clients are impostors. One with no evaluation image spares a training one."""
    split, people = fold.split, spread_over(fold.people, _MOST_HELD_OUT)
    evaluated = {photo.person for photo in split.probes("eval")}
    spared = [
        split.training(person)[-1]
        for person in people
        if person not in evaluated and len(split.training(person)) > 1
    ]
    rest = [photo for photo in split.probes("train") if photo.person not in people]
    own = Split(split.name, tuple(photo for photo in split.photos if photo.person in people))
    for first in range(_ROUNDS):
        held = [photo for person in people[first::_ROUNDS] for photo in split.training(person)]
        roles: dict[str, Role | None] = {photo.path: "eval" for photo in (*spared, *held)}
        yield replace(fold, split=own.with_roles(roles), cohort=(*fold.cohort, *rest))


def _are_enough(splits: Sequence[Split], repeats: int = 1) -> bool:
    """Whether the evaluation claims can show error rates. A genuine one comes `repeats` times."""
    pairs = sum(
        len(split.clients) * len({p.person for p in split.probes("eval")} - set(split.clients))
        for split in splits
    )
    genuine = sum(split.claim_counts("eval")[0] for split in splits) / repeats
    return pairs >= _FEWEST_PAIRS and genuine >= _FEWEST_GENUINE
