"""How far an EER would move with other people, and whether two methods really differ.

One person's claims rise and fall together, so every variance here is taken between people.
docs/protocols.md gives the method, and benchmarks/interval_coverage.py measures it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import NormalDist, fmean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from egm_studio.datasets.naming import stem_of
from egm_studio.errors import check_kind
from egm_studio.evaluation.result import MethodResult
from egm_studio.evaluation.scores import Scores, numbered
from egm_studio.faces.records import Role

CONFIDENCE = 0.95
FEWEST_CLIENTS = 5
FEWEST_IMPOSTORS = 3
TOO_FEW = f"An interval needs at least {FEWEST_CLIENTS} clients and {FEWEST_IMPOSTORS} impostors."
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
_TELLING_ERRORS = 5
"""Fewer errors than this do not show whether errors cluster, so near misses stand in."""
_LENT_FREEDOM = 2
"""Student's t would make an interval from 3 or 4 impostors hold nearly every rate. Each claim's
own noise is counted for its client too, which allows these more degrees of freedom."""
_STEPS = np.geomspace(1e-6, 1, 300)
_GAPS = np.concatenate([-_STEPS[::-1], [0], _STEPS])
"""Values of FRR - FAR, at which the folds' curves are averaged."""

Floats = NDArray[np.float64]


class Interval(NamedTuple):
    """A measured rate, or a difference of two, with its 95% confidence interval.

    Attributes
    ----------
    estimate, low, high : float
        Fractions. `low` and `high` are NaN where the people are too few for an interval.

    Examples
    --------
    >>> import egm_studio as egm
    >>> egm.Interval(0.04, 0.021, 0.075)
    4.00% (95% interval 2.10 to 7.50)
    """

    estimate: float
    low: float = math.nan
    high: float = math.nan

    @property
    def is_known(self) -> bool:
        """Whether there were enough people for `low` and `high`."""
        return not math.isnan(self.low)

    @property
    def span(self) -> str:
        """The two ends in per cent."""
        return f"{100 * self.low:z.2f} to {100 * self.high:z.2f}" if self.is_known else "none"

    @property
    def per_cent_ends(self) -> list[float] | None:
        """The two ends in per cent, as JSON gives them."""
        return [100 * self.low, 100 * self.high] if self.is_known else None

    def __repr__(self) -> str:
        about = f"{CONFIDENCE:.0%} interval {self.span}" if self.is_known else "no interval"
        return f"{self.estimate:z.2%} ({about})"


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` found. It prints as its verdict.

    Attributes
    ----------
    difference : Interval
        The first method's EER less the second's.
    better : str or None
        The name of the better method, if the interval excludes zero.
    verdict : str
        The finding as a sentence.

    Examples
    --------
    >>> import egm_studio as egm
    >>> (result,) = egm.open_study().evaluate("eigenfaces")
    >>> egm.compare(result, result).difference.estimate
    0.0
    """

    difference: Interval
    better: str | None
    verdict: str

    def __repr__(self) -> str:
        return self.verdict


def eer_interval(result: MethodResult, role: Role = "test") -> Interval:
    """A method's EER, with the range in which it would lie for other people like these.

    Parameters
    ----------
    result : MethodResult
        Its folds may share people and photos.
    role : {"test", "eval"}
        The set to measure on.

    Returns
    -------
    Interval
        Without ends if there are under 5 clients or under 3 impostors.

    Examples
    --------
    >>> import egm_studio as egm
    >>> (result,) = egm.open_study().evaluate("eigenfaces")
    >>> eer, low, high = egm.eer_interval(result)
    >>> low < eer < high
    True
    """
    (sample,) = _samples([result], role)
    return sample.interval if sample.is_enough else Interval(sample.eer)


def compare(first: MethodResult, second: MethodResult, role: Role = "test") -> Comparison:
    """Tell whether two methods' EERs differ, person by person, so that shared luck cancels.

    Parameters
    ----------
    first, second : MethodResult
        Scores of the same claims, in any order. Other claims get no verdict.
    role : {"test", "eval"}
        The set to measure on.

    Returns
    -------
    Comparison

    Examples
    --------
    >>> import egm_studio as egm
    >>> results = egm.open_study().evaluate("eigenfaces", "fisherfaces")
    >>> difference = egm.compare(*results).difference
    >>> difference.low < difference.estimate < difference.high
    True
    """
    one, other = _samples([first, second], role)
    estimate = one.eer - other.eer
    if not np.array_equal(one.claims, other.claims):
        verdict = f"{first.name} and {second.name} scored different claims, so get no verdict."
        return Comparison(Interval(estimate), None, verdict)
    if not one.is_enough:
        verdict = f"The people are too few to tell {first.name} from {second.name}. {TOO_FEW}"
        return Comparison(Interval(estimate), None, verdict)

    variance = (
        np.sum((one.influence - other.influence) ** 2) + (one.one_error + other.one_error) / 2
    )
    reach = _Z * math.sqrt(variance)
    difference = Interval(estimate, max(estimate - reach, -1), min(estimate + reach, 1))
    ahead, behind, lead = second, first, difference
    if estimate <= 0:
        ahead, behind = first, second
        lead = Interval(-estimate, -difference.high, -difference.low)
    size = f"{100 * lead.estimate:z.2f} points of EER ({CONFIDENCE:.0%} interval {lead.span})"
    if lead.low > 0:
        verdict = f"{ahead.name} is better than {behind.name}, by {size}."
        return Comparison(difference, ahead.name, verdict)
    verdict = f"{ahead.name} leads {behind.name} by {size}, which may be chance."
    if not estimate:
        verdict = f"{ahead.name} and {behind.name} differ by {size}."
    return Comparison(difference, None, f"No clear difference: {verdict}")


def student(freedom: ArrayLike) -> Any:
    """How many standard errors an interval reaches, with one or more degrees of freedom."""
    return np.vectorize(_student)(freedom)[()]


def wilson(shares: ArrayLike, worth: float, people: int) -> Floats:
    """The (2, ...) bounds of shares that are `worth` so many trials, seen in so many people."""
    share, pull = np.asarray(shares), student(people - 1) ** 2 / worth
    reach = np.sqrt(pull * (share * (1 - share) + pull / 4))
    return np.clip((share + pull / 2 + np.array([-reach, reach])) / (1 + pull), 0, 1)


@lru_cache(maxsize=256)
def _student(freedom: float) -> float:
    """By integrating the density, as importing SciPy's quantile would be a tenth of `evaluate`."""
    t, step = np.linspace(0, 13, 13_000, endpoint=False, retstep=True)
    peak = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2))
    density = (1 + (t + step / 2) ** 2 / freedom) ** (-(freedom + 1) / 2)
    mass = 2 * peak / math.sqrt(math.pi * freedom) * step * density.cumsum()
    return float(np.interp(CONFIDENCE, mass, t + step))


class _Claims(NamedTuple):
    """One fold's claims of one kind, the worst first. People and probes are numbers.

    `badness` is an impostor claim's score, or a genuine claim's score negated.
    """

    client: NDArray[np.int32]
    person: NDArray[np.int32]
    probe: NDArray[np.int32]
    badness: Floats


@dataclass(frozen=True)
class _Kind:
    """The genuine claims of every fold, or the impostor claims, among so many `people`."""

    folds: Sequence[_Claims]
    people: int
    is_genuine: bool

    @cached_property
    def claims(self) -> NDArray[np.int64]:
        """A number for each claim, rising: its probe's times `people`, plus its client's."""
        keys = [fold.probe.astype(np.int64) * self.people + fold.client for fold in self.folds]
        return np.sort(np.concatenate(keys))

    @cached_property
    def shares(self) -> list[Floats]:
        """For each fold, (2, people): their shares of its claims, as client and as probe."""
        return [self._by_person(fold, len(fold.client)) for fold in self.folds]

    def deviations(self, errors: Sequence[int]) -> Floats:
        """How far each person moves the mean rate, if each fold's worst so many claims fail."""
        sides = np.mean(
            [
                self._by_person(fold, count) - shares * count / len(fold.client)
                for fold, shares, count in zip(self.folds, self.shares, errors, strict=True)
            ],
            axis=0,
        )
        client, probe = self._widening[:, None] * sides
        return client if self.is_genuine else client + probe

    def worth(self, rate: float) -> float:
        """How many independent claims would measure a rate near this one equally well."""
        errors = []
        for fold in self.folds:
            last = fold.badness[min(int(rate * len(fold.badness)), len(fold.badness) - 1)]
            errors.append(int(np.count_nonzero(fold.badness >= last)))
        rates = np.divide(errors, [len(fold.badness) for fold in self.folds])
        variance = np.sum(self.deviations(errors) ** 2)
        # With every score tied, nothing shows that a person's claims are more than one.
        worth = np.mean(rates * (1 - rates)) / variance if variance > 1e-20 else 0
        distinct = 1 + np.count_nonzero(np.diff(self.claims))
        return float(min(max(worth, self._heads.min()), distinct / self._widening[0] ** 2))

    @cached_property
    def _heads(self) -> Floats:
        """The numbers of clients and of probing people, fewer if their shares are uneven."""
        return np.maximum(1 / np.sum(np.mean(self.shares, axis=0) ** 2, axis=1), 2)

    @cached_property
    def _widening(self) -> Floats:
        """Bessel's and Student's allowances for a variance that is taken from few people."""
        heads = self._heads
        return np.sqrt(heads / (heads - 1)) * student(heads - 1 + _LENT_FREEDOM) / _Z

    def _by_person(self, fold: _Claims, worst: int) -> Floats:
        sides = fold.client[:worst], fold.person[:worst]
        counts = [np.bincount(side, minlength=self.people) for side in sides]
        return np.divide(counts, len(fold.client))


@dataclass(frozen=True)
class _Sample:
    """One method's scores on one set, as a sample of people.

    `stems` numbers each probe's person and file name, without its folder or type.
    """

    sets: Sequence[Scores]
    eer: float
    genuine: _Kind
    impostor: _Kind
    stems: NDArray[np.int32]

    @property
    def claims(self) -> NDArray[np.int64]:
        """Numbers that are the same for any system that scored these claims."""
        people = self.genuine.people
        probe, client = np.divmod(np.append(self.genuine.claims, self.impostor.claims), people)
        return np.sort(self.stems[probe].astype(np.int64) * people + client)

    @property
    def is_enough(self) -> bool:
        clients = np.count_nonzero(sum(shares[0] for shares in self.genuine.shares))
        impostors = np.count_nonzero(sum(shares[1] for shares in self.impostor.shares))
        return bool(clients >= FEWEST_CLIENTS and impostors >= FEWEST_IMPOSTORS)

    @cached_property
    def interval(self) -> Interval:
        """The rates e at which some threshold's FRR and FAR could both be e, by likelihood."""
        rates = np.clip(self._curve + np.array([_GAPS, -_GAPS]) / 2, 0, 1)

        def end(limit: float) -> float:
            # A quarter of an error towards the limit allows for errors coming in whole numbers.
            nudge = np.copysign(0.25, limit - 0.5) / self._worth[:, None]
            inside, outside = self.eer, limit
            for _ in range(20):
                rate = (inside + outside) / 2
                seen = np.clip(rates + nudge, np.minimum(rates, rate), np.maximum(rates, rate))
                deviance = 2 * self._worth @ _divergence(seen, rate)
                inside, outside = (rate, outside) if deviance.min() < _Z**2 else (inside, rate)
            return outside

        return Interval(self.eer, end(0.0), end(1.0))

    @cached_property
    def influence(self) -> Floats:
        """How far each person moves the EER."""
        rejects = [len(s.false_rejects(s.roc.eer_threshold)) for s in self.sets]
        accepts = [len(s.false_accepts(s.roc.eer_threshold)) for s in self.sets]
        return self._weights @ [self.genuine.deviations(rejects), self.impostor.deviations(accepts)]

    @property
    def one_error(self) -> float:
        """The variance from one more error of each kind, which happened not to be made."""
        return float(np.sum((self._weights / self._worth) ** 2))

    @cached_property
    def _curve(self) -> Floats:
        """The folds' mean of (FAR + FRR) / 2 at each of `_GAPS`."""
        rocs = [scores.roc for scores in self.sets]
        return np.mean([np.interp(_GAPS, r.frr - r.far, r.frr + r.far) for r in rocs], axis=0) / 2

    @cached_property
    def _worth(self) -> Floats:
        """Of the genuine and of the impostor claims."""
        kinds = self.genuine, self.impostor
        counts = [fmean(len(fold.client) for fold in kind.folds) for kind in kinds]
        rate = max(self.eer, 1 / min(counts))
        return np.array(
            [
                kind.worth(min(max(rate, _TELLING_ERRORS / count), 0.5))
                for kind, count in zip(kinds, counts, strict=True)
            ]
        )

    @cached_property
    def _weights(self) -> Floats:
        """The parts of a change in FRR and in FAR that reach the EER, by the curve's slope."""
        reach = self.interval.high - self.interval.low
        left, right = np.interp([-reach, reach], _GAPS, self._curve)
        tilt = (right - left) / (2 * reach)
        return np.array([0.5 - tilt, 0.5 + tilt])


def _samples(results: Sequence[MethodResult], role: Role) -> list[_Sample]:
    """With people and probes numbered alike, whatever their letter case."""
    for result in results:
        check_kind("A result", result, MethodResult, "study.result()")
    people: dict[str, int] = {}
    probes: dict[tuple[str, str], int] = {}

    def kinds(scores: Scores) -> tuple[_Claims, _Claims]:
        names = [person.casefold() for person in scores.probe_people]
        paths = map(str.casefold, scores.probes)
        client = numbered(map(str.casefold, scores.clients), people)[scores.client_index]
        person = numbered(names, people)[scores.probe_index]
        probe = numbered(zip(names, paths, strict=True), probes)[scores.probe_index]
        own, other = scores.false_rejects(math.inf), scores.false_accepts(-math.inf)
        return (
            _Claims(client[own], person[own], probe[own], -scores.values[own]),
            _Claims(client[other], person[other], probe[other], scores.values[other]),
        )

    claims = [[kinds(scores) for scores in result.score_sets(role)] for result in results]
    stems = numbered(((person, stem_of(path.replace("\\", "/"))) for person, path in probes), {})
    return [
        _Sample(
            result.score_sets(role),
            result.eer(role),
            _Kind([genuine for genuine, _ in folds], len(people), is_genuine=True),
            _Kind([impostor for _, impostor in folds], len(people), is_genuine=False),
            stems,
        )
        for result, folds in zip(results, claims, strict=True)
    ]


def _divergence(seen: Floats, rate: float) -> Floats:
    """Kullback and Leibler's, of a coin that fails at the `seen` rates from one at `rate`."""
    seen, rate = np.clip(seen, 1e-15, 1 - 1e-15), min(max(rate, 1e-15), 1 - 1e-15)
    return seen * np.log(seen / rate) + (1 - seen) * np.log((1 - seen) / (1 - rate))
