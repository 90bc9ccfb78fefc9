"""The kinds of part that a method is made of: one table each, for built-in parts and plug-ins."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Generic, TypeVar

from egm_studio.errors import InputError

if TYPE_CHECKING:
    import numpy as np

    from egm_studio.engine.jets.compute import JetType
    from egm_studio.engine.learning.measures import Measure
    from egm_studio.engine.scoring.verification import ModelType
    from egm_studio.engine.settings import Settings
    from egm_studio.engine.transforms import Transform

Part = TypeVar("Part")
FaceFunction = Callable[["np.ndarray"], "np.ndarray"]
MeasureFunction = Callable[["np.ndarray", "np.ndarray"], "np.ndarray"]


class Table(Generic[Part]):
    """The parts that one setting chooses from, by name.

    A built-in part is given by its place in the engine, so that listing it imports no compiler.
    """

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.parts: dict[str, Part | str] = {}
        self.revisions: Counter[str] = Counter()  # So that a replaced part's results go unused.

    def add(self, name: str, part: Part | str) -> None:
        """Settings are typed in any letter case, and listed as `name=value, name=value`."""
        if not isinstance(name, str) or not re.fullmatch(r"[^\s,=]+( [^\s,=]+)*", name):
            raise InputError(f"A plug-in cannot be called {name!r}: give it a name without , or =")
        for taken in self.parts:
            if taken.lower() == name.lower() and (taken != name or self.is_built_in(taken)):
                raise InputError(f"A plug-in cannot be called {name!r}, as {taken!r} is taken")
        self.parts[name] = part
        self.revisions[name] += 1

    def is_built_in(self, name: str) -> bool:
        return isinstance(self.parts.get(name), str)

    def __getitem__(self, name: str) -> Part:
        if (part := self.parts.get(name)) is None:
            raise InputError(f"The {self.kind} {name!r} is not registered in this program")
        return resolve_name(f"{__package__}.{part}") if isinstance(part, str) else part


JETS: Table[JetType] = Table("jet function")
JETS.add("morphological", "jets.morphology:MORPHOLOGICAL")
JETS.add("gabor", "jets.gabor:GABOR")

MEASURES: Table[Measure] = Table("node measure")
MEASURES.add("p1", "learning.measures:P1")
MEASURES.add("p2", "learning.measures:P2")
MEASURES.add("p3", "learning.measures:P3")
MEASURES.add("separation", "learning.separation:SEPARATION")

TRANSFORMS: Table[Transform] = Table("node transform")
TRANSFORMS.add("none", "transforms:NONE")
TRANSFORMS.add("fd", "transforms.projections:FD")
TRANSFORMS.add("pca", "transforms.projections:PCA")
TRANSFORMS.add("lda", "transforms.node_lda:LDA")
TRANSFORMS.add("whitening", "transforms.whitening:WHITENING")

MODELS: Table[ModelType] = Table("model")
MODELS.add("graph", "scoring.graph_training:train_graph_models")
MODELS.add("eigenfaces", "scoring.subspace:BASELINE")
MODELS.add("fisherfaces", "scoring.subspace:BASELINE")

TABLES: dict[str, Table] = {
    "jets": JETS, "measure": MEASURES, "transform": TRANSFORMS, "model": MODELS
}  # fmt: skip


def uses_plugins(settings: Settings) -> bool:
    """Whether the settings name a part that is not built in, registered here or not."""
    return not all(table.is_built_in(getattr(settings, name)) for name, table in TABLES.items())


def register_jets(name: str, function: FaceFunction) -> None:
    """Offer your own jets, as the setting ``jets=name``.

    Parameters
    ----------
    name : str
        Registering it again replaces the function.
    function : callable
        Takes an aligned face, float32 (H, W) in 0 to 255, and returns its jets (H, W, M). It may
        be called from several threads at once. Masks take its reach from the setting `scales`.

    Examples
    --------
    >>> egm.register_jets("slopes", lambda face: np.dstack(np.gradient(face)))
    >>> egm.compute_jets(np.eye(8), egm.Settings(jets="slopes")).shape
    (8, 8, 2)
    """
    from egm_studio.engine.jets.compute import JetType, by_function

    JETS.add(name, JetType(partial(by_function, _checked(name, function))))


def register_measure(name: str, function: MeasureFunction) -> None:
    """Offer your own node measure, as the setting ``measure=name``.

    Parameters
    ----------
    name : str
        Registering it again replaces the function.
    function : callable
        Takes the genuine and the impostor costs (6), (sites, claims) each, and returns each
        site's discriminant power: not negative, and higher is better.

    Examples
    --------
    >>> egm.register_measure("nearest", lambda genuine, impostor: impostor.min(axis=1))
    >>> egm.open_study().using(measure="nearest").learn("s1").measure
    'nearest'
    """
    from egm_studio.engine.learning.measures import CostMeasure

    MEASURES.add(name, CostMeasure(_checked(name, function)))


def register_embedding(name: str, function: FaceFunction) -> None:
    """Offer a whole-face model, such as a neural network, as the setting ``model=name``.

    A claim's distance is the Euclidean one from the probe's vector to the client's nearest
    reference. For cosine similarity, return vectors of length 1.

    Parameters
    ----------
    name : str
        Registering it again replaces the function.
    function : callable
        Takes an aligned face, float32 (H, W) in 0 to 255, and returns a vector (D,).

    Examples
    --------
    >>> egm.register_embedding("thumbnail", lambda face: face[::8, ::8].ravel())
    >>> egm.open_study().using(model="thumbnail").result(test=False).eer("eval") < 0.3
    True
    """
    from egm_studio.engine.scoring.whole_face import by_function, train_vector_models

    MODELS.add(name, partial(train_vector_models, partial(by_function, _checked(name, function))))


def _checked(name: str, function: Part) -> Part:
    if not callable(function):
        raise InputError(f"The plug-in {name!r} must be a function, not {type(function).__name__}")
    return function
