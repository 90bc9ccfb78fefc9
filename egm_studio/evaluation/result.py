"""One method's scores over all folds, and the figures that are reported from them."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from egm_studio.errors import InputError, check_choice
from egm_studio.evaluation.curves import Curve, plotted_curve
from egm_studio.evaluation.rates import ClaimCounts, OperatingPoint, Rates
from egm_studio.evaluation.scores import Scores
from egm_studio.evaluation.split import SET_NAMES
from egm_studio.faces.records import Role
from egm_studio.notebook import Cells, Tabled


@dataclass(frozen=True)
class FoldScores:
    """`evaluation` is None if the protocol has no such set, and `test` until it is asked for."""

    evaluation: Scores | None
    test: Scores | None


@dataclass(frozen=True, repr=False)
class MethodResult(Tabled):
    """One method's scores, and its error rates as fractions. A `role` is "eval" or "test".

    Attributes
    ----------
    name : str
        The method's name in tables and legends.
    folds : tuple of FoldScores
        A protocol's folds or repeated splits, each with its `evaluation` and `test` scores.
    notes : tuple of str
        What was assumed in reading another system's scores.

    Examples
    --------
    >>> import egm_studio as egm
    >>> (result,) = egm.open_study().evaluate("eigenfaces")
    >>> print(result.claims("test"))
    150 genuine and 2,100 impostor claims
    >>> far, frr = result.rates("test")
    >>> 0 < result.eer("test") < far + frr
    True
    """

    name: str
    folds: tuple[FoldScores, ...]
    notes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        figures = [
            f"{name} EER {self.eer(role):.2%} on {self.claims(role)}"
            for role, name in SET_NAMES.items()
            if self.has(role)
        ]
        return f"<{self.name}: {'; '.join(figures) or 'no scores'}>"

    def _cells(self) -> Cells:
        cells: dict[str, object] = {"Method": self.name}
        for role in filter(self.has, SET_NAMES):
            name = SET_NAMES[role].capitalize()
            cells |= {f"{name} EER": f"{self.eer(role):.2%}", f"{name} claims": self.claims(role)}
        return cells

    def has(self, role: Role) -> bool:
        """Whether every fold has scores for this set."""
        return bool(self._sets.get(role))

    def fold_scores(self, role: Role) -> tuple[Scores, ...]:
        """Each fold's scores on a set.

        Parameters
        ----------
        role : {"eval", "test"}

        Returns
        -------
        tuple of Scores
            Each has the claims' `values` and `is_genuine` as arrays; iterate for whole claims.
        """
        check_choice("role", role, self._sets)
        if not self.has(role):
            raise InputError(f"{self.name} has no scores on the {SET_NAMES[role]} set.")
        return self._sets[role]

    def score_sets(self, role: Role) -> tuple[Scores, ...]:
        """The sets that figures are averaged over: one a fold, or one pool for leave-one-out."""
        folds = self.fold_scores(role)
        return self._pool or folds

    def first_split(self, role: Role) -> tuple[Scores, float]:
        """Its scores, and its threshold of equal errors: the evaluation set's, if there is one."""
        scores = self.fold_scores(role)[0]
        return scores, (self.folds[0].evaluation or scores).roc.eer_threshold

    def eer(self, role: Role) -> float:
        """The equal error rate, as the mean over the folds. `eer_interval` gives its interval.

        Parameters
        ----------
        role : {"eval", "test"}

        Returns
        -------
        float
        """
        return fmean(scores.roc.eer for scores in self.score_sets(role))

    def claims(self, role: Role) -> ClaimCounts:
        """The numbers of genuine and of impostor claims, in all the folds together.

        Parameters
        ----------
        role : {"eval", "test"}

        Returns
        -------
        (genuine, impostor)
        """
        sets = self.score_sets(role)
        genuine = sum(int(scores.is_genuine.sum()) for scores in sets)
        return ClaimCounts(genuine, sum(map(len, sets)) - genuine)

    def curve(self, role: Role) -> Curve:
        """The mean curve, ready to plot."""
        return plotted_curve([scores.roc for scores in self.score_sets(role)])

    def thresholds(self, point: OperatingPoint = "FAE=FRE") -> tuple[float, ...]:
        """Each fold's threshold, chosen on its evaluation set alone.

        Parameters
        ----------
        point : {"FAE=FRE", "FRE=0", "FAE=0"}
            Where the evaluation set has equal errors, no false reject, or no false accept.

        Returns
        -------
        tuple of float
        """
        return tuple(scores.roc.threshold_for(point) for scores in self.score_sets("eval"))

    def rates(self, role: Role, point: OperatingPoint = "FAE=FRE") -> Rates:
        """The mean FAR and FRR on a set at `thresholds(point)`.

        Parameters
        ----------
        role : {"eval", "test"}
        point : {"FAE=FRE", "FRE=0", "FAE=0"}
            Where the evaluation set has equal errors, no false reject, or no false accept.

        Returns
        -------
        (far, frr)
        """
        measured = [
            scores.rates_at(threshold)
            for scores, threshold in zip(self.score_sets(role), self.thresholds(point), strict=True)
        ]
        return Rates(fmean(r.far for r in measured), fmean(r.frr for r in measured))

    @cached_property
    def _sets(self) -> dict[Role, tuple[Scores, ...]]:
        evaluation = self._complete([fold.evaluation for fold in self.folds])
        test = self._complete([fold.test for fold in self.folds])
        return {"eval": evaluation, "test": test}

    @cached_property
    def _pool(self) -> tuple[Scores, ...]:
        """A fold with a single impostor photo, as in M2VTS, is too small for a curve of its own."""
        test = self._sets["test"]
        if self.has("eval") or any(_impostor_photos(scores) != 1 for scores in test):
            return ()
        return (Scores.pooled(test),)

    @staticmethod
    def _complete(sets: list[Scores | None]) -> tuple[Scores, ...]:
        present = tuple(scores for scores in sets if scores is not None)
        return present if len(present) == len(sets) else ()


def _impostor_photos(scores: Scores) -> int:
    clients = set(scores.clients)
    return sum(person not in clients for person in scores.probe_people)
