"""The four questions about a run, each answered when it is asked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from egm_studio.errors import InputError
from egm_studio.evaluation.protocols.people import spread_over
from egm_studio.notebook import TabledList
from egm_studio.study.choices.shapes import Stroke
from egm_studio.study.decisions.threshold import evaluation_suffices
from egm_studio.study.diagnosis.bench import working_threshold
from egm_studio.study.diagnosis.cross_validation import MOST_CLIENTS
from egm_studio.study.diagnosis.findings import Row, Trial
from egm_studio.study.diagnosis.matrix import Matrix, matrix_of
from egm_studio.study.diagnosis.remedies import Remedy, remedies_for
from egm_studio.study.diagnosis.stresses import stress_named
from egm_studio.study.diagnosis.verdict import Stop, Verdict, stops_of, verdict_on
from egm_studio.study.fold import Fold


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis:
    """Whether learning helped a run, what its graphs rest on, what breaks them and what cures it.

    `Study.diagnose` makes one. Each part is computed when it is asked for, and kept with the
    study's results. None reads a test photo. A notebook shows the verdict and everyone's row,
    which takes some seconds.

    Attributes
    ----------
    verdict
        Its `learning` is "helps", "harms" or "unclear". It prints as a sentence with its figures.
    clients : list of str
        The people who can be diagnosed.
    threshold : float
        The score from which an altered photo is accepted.
    notes : list of str
        Sentences on what limits this diagnosis.

    Examples
    --------
    >>> diagnosis = egm.open_study().using("eigenfaces").diagnose()
    >>> diagnosis.person("s30").cells["hair"]
    With other hair and forehead, ... of 8 photos of s30 ... still accepted.
    >>> len(diagnosis.trial("s1", "hair").strangers)
    8
    """

    fold: Fold
    label: str

    @property
    def clients(self) -> list[str]:
        """The people who can be diagnosed."""
        return self.fold.people

    @cached_property
    def verdict(self) -> Verdict:
        """Whether learning "helps", "harms" or is "unclear", with its figures and a sentence."""
        return verdict_on(self.fold)

    def by_iteration(self) -> Iterator[Stop]:
        """The cross-validated EER if learning stops early. Empty where nothing iterates.

        Yields
        ------
        (iteration, eer)
        """
        return stops_of(self.fold)

    def person(self, name: str) -> Row:
        """One client's photos under every stress.

        Parameters
        ----------
        name : str

        Returns
        -------
        Row
            With its `cells` by stress, its `fragility` from 0 to 1, and its `cause` in words.
        """
        (row,) = self._matrix.rows([self._client(name)])
        return row

    def people(self) -> Iterator[Row]:
        """Every client's row of the matrix, as each is ready.

        Yields
        ------
        Row
        """
        return self._matrix.rows(self._everyone)

    def trial(self, person: str, stress: str | Stroke | Sequence[Stroke]) -> Trial:
        """The altered photos and scores behind a cell, or those of a region that is painted.

        Parameters
        ----------
        person : str
        stress : str, Stroke or sequence of Stroke
            A key of a row's `cells`, such as "hair", or a region to swap.

        Returns
        -------
        Trial
            With the person's `own` altered photos and, for a region, the `strangers` given it.
        """
        return self._matrix.trial(self._client(person), stress_named(stress))

    def reliance_map(self, person: str) -> np.ndarray:
        """The share of a person's margin that rests on a patch at each pixel of the face.

        Parameters
        ----------
        person : str

        Returns
        -------
        (H, W) array
        """
        return self._matrix.reliance_map(self._client(person))

    def remedies(self, person: str | None = None) -> Iterator[Remedy]:
        """Try each remedy on the whole set. This is the slow part.

        Parameters
        ----------
        person : str, optional
            Masks go on what this person rests on, or by default on what most people do.

        Yields
        ------
        Remedy
        """
        people = [self._client(person)] if person else spread_over(self._everyone, MOST_CLIENTS)
        tried = []
        for remedy in remedies_for(self.fold, list(self._matrix.rows(people))):
            tried.append(remedy)
            yield remedy
        self.fold.results.keep(self._remedies_key(person), tuple(tried))

    def tried_remedies(self, person: str | None = None) -> list[Remedy]:
        """What `remedies` gave, if it has run to its end. Nothing is tried for the purpose."""
        return list(self.fold.results.find(self._remedies_key(person)) or ())

    @property
    def threshold(self) -> float:
        """The score from which an altered photo is accepted."""
        return working_threshold(self.fold)[0]

    @property
    def notes(self) -> list[str]:
        """Sentences on what limits this diagnosis."""
        notes, threshold = [], working_threshold(self.fold)[1]
        if not threshold.supported or not evaluation_suffices(self.fold):
            notes.append(f"The threshold comes from {threshold.rule}.")
        if len(self.clients) > MOST_CLIENTS:
            notes.append(f"Cross-validation uses {MOST_CLIENTS} of {len(self.clients)} clients.")
        return notes

    def __repr__(self) -> str:
        return f"<Diagnosis of {self.label}: {len(self.clients)} clients>"

    def _repr_html_(self) -> str:
        rows = TabledList(sorted(self.people(), key=lambda row: -row.fragility))
        return rows.as_html("Altered photos that are accepted.", self.verdict.sentence, *self.notes)

    @cached_property
    def _matrix(self) -> Matrix:
        return matrix_of(self.fold)

    @property
    def _everyone(self) -> list[str]:
        if not self.clients:
            raise InputError("Nobody has a usable training photo, so there is nothing to diagnose")
        return self.clients

    def _remedies_key(self, person: str | None) -> tuple[object, ...]:
        return "remedies", self.fold.scores_key("eval"), self.fold.settings, person or None

    def _client(self, name: str) -> str:
        if name not in self._everyone:
            raise InputError(
                f"{name} is not a client in this split, so has no diagnosis; "
                f"{self.clients[0]} is one"
            )
        return name
