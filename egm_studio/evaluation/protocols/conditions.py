"""Splits that train under one condition and test under another, such as glasses off and on."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

from egm_studio.errors import InputError
from egm_studio.evaluation.protocols.lausanne import STYLES
from egm_studio.evaluation.protocols.people import (
    Draw,
    People,
    by_person,
    column,
    column_named,
    column_values,
    split_with,
    value_named,
)
from egm_studio.evaluation.split import Split
from egm_studio.faces.records import Photo, Role
from egm_studio.wording import some_of

_TRAINING_IMAGES, _EVALUATION_IMAGES = 3, 2
_VALUES_NAMED = 4


@dataclass(frozen=True)
class Condition:
    """The values of the column `key` that train and evaluate, and those that test."""

    key: str
    train: tuple[str, ...]
    test: tuple[str, ...]

    @classmethod
    def of(
        cls, photos: Sequence[Photo], key: str, train: Sequence[str], test: Sequence[str]
    ) -> Self:
        """A side with no values gets the others. If neither has any, the commonest trains."""
        key = column_named(photos, key)
        values = column_values(photos, key)

        def named(typed: Sequence[str]) -> set[str]:
            whole = (text.strip().casefold() for text in typed)
            parts = (p for text in whole for p in ([text] if text in values else text.split(",")))
            return {value_named(values, key, part) for part in parts}

        trained, tested = named(train), named(test)
        if both := trained & tested:
            raise InputError(f"{key} = {min(both)} cannot both train and test: give it to one side")
        if not trained:
            trained = values.keys() - tested if tested else {Counter(values).most_common(1)[0][0]}
        tested = tested or values.keys() - trained
        if not (trained and tested):
            side = "test" if trained else "train"
            raise InputError(f"No value of {key} is left to {side} on: it has {_listed(values)}")
        ordered = [tuple(value for value in values if value in side) for side in (trained, tested)]
        return cls(key, *ordered)

    @property
    def title(self) -> str:
        return f"By {self.key}: train on {_listed(self.train)}; test on {_listed(self.test)}"

    def split(self, photos: Sequence[Photo], draw: Draw) -> Split:
        """Thresholds are set under the training condition, so the other is new to everything."""
        before, after = (
            by_person(photo for photo in photos if column(photo, self.key) in side)
            for side in (self.train, self.test)
        )
        people = by_person(photos)
        evaluating, testing = self._impostors(people, before, after, draw)
        roles: dict[str, Role] = {}
        for person in people:
            if person not in evaluating:
                roles |= {photo.path: "test" for photo in after.get(person, ())}
            if person in evaluating:
                roles |= {photo.path: "eval" for photo in before[person]}
            elif person not in testing and (own := draw.photos(before.get(person, ()))):
                training = min(_TRAINING_IMAGES, max(1, len(own) - 1))
                roles |= {photo.path: "eval" for photo in own[: training + _EVALUATION_IMAGES]}
                roles |= {photo.path: "train" for photo in own[:training]}
        return split_with(f"{self.title}, seed {draw.seed}", people, roles)

    def note(self, split: Split) -> str:
        """Says so if some clients make no genuine test claim."""
        tested = {photo.person for photo in split.probes("test")} & set(split.clients)
        if len(tested) == len(split.clients):
            return ""
        return (
            f"{len(tested)} of the {len(split.clients)} clients have photos with {self.key} = "
            f"{_listed(self.test)}, so the test's genuine claims are theirs alone."
        )

    def _impostors(
        self, people: People, before: People, after: People, draw: Draw
    ) -> tuple[set[str], set[str]]:
        """Those of the evaluation set and of the test set, in the Lausanne style's proportions.

        People seen under both conditions are the only genuine claimants, so they are taken last.
        """
        both = draw.people(people, before.keys() & after.keys())
        both.sort(key=lambda person: -min(len(before[person]), _TRAINING_IMAGES + 1))
        style, everyone = STYLES["lausanne"], len(before.keys() | after.keys())
        impostors = everyone - int(everyone * style.clients)
        wanted = max(1, int(impostors * style.evaluation_impostors))
        evaluating = draw.people(people, before.keys() - after.keys())[:wanted]
        testing = list(after.keys() - before.keys())
        seen_twice, fewest = len(both), max(2, int(len(both) * style.clients))
        can_evaluate = any(len(before[person]) > 1 for person in before)
        for cast in (testing, evaluating)[: 1 + can_evaluate]:
            if not cast and len(both) > 2:
                cast.append(both.pop())
        if len(both) < 2 or not testing:
            raise InputError(
                f"A split by {self.key} needs 2 people with photos of {_listed(self.train)} and of "
                f"{_listed(self.test)}, and a third as an impostor; this set has {seen_twice} such "
                f"people of {len(people)}."
            )
        if not can_evaluate:
            evaluating, wanted = [], 0
        for cast, count in ((evaluating, wanted), (testing, impostors - wanted)):
            while len(cast) < count and len(both) > fewest:
                cast.append(both.pop())
        return set(evaluating), set(testing)


def _listed(values: Collection[str]) -> str:
    return some_of(values, _VALUES_NAMED)
