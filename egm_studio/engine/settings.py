"""A method as data: the one definition behind the settings panel, `--set` and the study file."""

import difflib
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, lru_cache
from typing import Annotated, Any, Literal, Self, get_args

from annotated_types import Ge, Le
from pydantic import BaseModel, ConfigDict, ValidationError

from egm_studio.engine import plugins
from egm_studio.errors import InputError
from egm_studio.notebook import table_html
from egm_studio.wording import some_of


class Stage(IntEnum):
    """The steps of a run in order. A result depends on the settings up to its own stage."""

    FACES = 1
    JETS = 2
    POWER = 3
    GRAPH = 4
    TRANSFORM = 5
    SCORING = 6


@dataclass(frozen=True, eq=False)
class About:
    """How a setting is shown. It applies only while the settings in `when` have those values."""

    group: str
    stage: Stage
    label: str
    help: str
    symbol: str = ""
    when: dict[str, tuple[Any, ...]] = field(default_factory=dict)


def _group(name: str, stage: Stage, **shared: tuple[Any, ...]) -> Any:
    def about(label: str, help: str, symbol: str = "", at: Stage = stage, **when: Any) -> About:
        values = {key: v if isinstance(v, tuple) else (v,) for key, v in when.items()}
        return About(name, at, label, help, symbol, shared | values)

    return about


_faces = _group("Faces", Stage.FACES)
_jets = _group("Jets", Stage.JETS, model=("graph",))
_graph = _group("Graph", Stage.GRAPH, model=("graph",))
_matching = _group("Matching", Stage.POWER, model=("graph",))
_nodes = _group("Node transform", Stage.TRANSFORM, model=("graph",))
_virtual = _group("Virtual samples", Stage.POWER)
_scoring = _group("Scoring", Stage.SCORING)


# fmt: off
class Settings(BaseModel):
    """Jets x graph x node transform x scoring. The defaults are the paper's E-NMEGM.

    Each setting of docs/settings.md is an attribute. Lengths are in pixels of the aligned face.
    `PRESETS` holds the named ones.

    Examples
    --------
    >>> egm.PRESETS["nmegm"].changed(nodes=16)
    <Settings: the defaults but for graph=rectangle, nodes=16>
    """

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True)

    graph: Annotated[Literal["learned", "rectangle", "optimum", "fiducial"], _graph(
        "Graph", "Learned by expanding and erasing, the even start grid, the L best sites of "
        "the whole lattice, or facial points placed from the eyes.")] = "learned"
    nodes: Annotated[int, Ge(1), Le(400), _graph(
        "Nodes", "How many nodes the graph keeps.", "L", Stage.POWER)] = 64
    measure: Annotated[str, _graph(
        "Node measure", "p1 is Fisher's ratio (7), p2 the ratio of mean costs (8), p3 the mean "
        "impostor cost (21), which is all that one photo allows. Separation rates the graph as a "
        "whole, by d′ of its summed costs.", "p", Stage.POWER)] = "p2"
    most_impostors: Annotated[int, Ge(2), Le(100_000), _graph(
        "Most impostor photos", "In a larger training set, sites are rated against this many "
        "photos, spread over all people. The papers' protocols have no more than 800.", "",
        Stage.POWER)] = 800
    own_share: Annotated[float, Ge(0), Le(1), _graph(
        "Own share", "How much the person's own photos count in rating sites. The rest is the "
        "mean over all clients.", "α", Stage.POWER, measure="separation")] = 0.4
    redundancy: Annotated[float, Ge(0), Le(200), _graph(
        "Redundancy reach", "Over about this many pixels of a 92x112 face, nodes whose costs rise "
        "and fall together count for less. 0 takes all nodes as independent.", "ρ",
        measure="separation")] = 20
    spacing: Annotated[int, Ge(1), Le(30), _graph(
        "Node spacing", "The least distance between nodes, in pixels.", "Δ", Stage.POWER)] = 3
    lattice: Annotated[Literal["rectangular", "triangular"], _graph(
        "Lattice", "The pattern of sites on which nodes may lie.", "", Stage.POWER)] = "rectangular"
    grid_columns: Annotated[int, Ge(0), Le(20), _graph(
        "Start columns", "Columns of the start grid. 0 fits them to L.", "", Stage.POWER)] = 0
    grid_rows: Annotated[int, Ge(0), Le(20), _graph(
        "Start rows", "Rows of the start grid. 0 fits them to L.", "", Stage.POWER)] = 0
    expansions: Annotated[int, Ge(1), Le(400), _graph(
        "Expansions", "How many of the best unexpanded nodes each iteration expands.",
        graph="learned")] = 32
    neighbours: Annotated[Literal["all", "nearest"], _graph(
        "Neighbours added", "An expanded node adds all 8 of its lattice neighbours or the nearest "
        "4. The triangular lattice always adds 6.", graph="learned", lattice="rectangular")] = "all"
    random_expansions: Annotated[int, Ge(0), Le(400), _graph(
        "Random expansions", "Further nodes, picked at random, that each iteration expands.",
        graph="learned")] = 0
    temperature: Annotated[float, Ge(0), Le(10), _graph(
        "Temperature", "Above 0, erasing anneals E_g: weaker nodes may survive while it cools.",
        "T", graph="learned")] = 0
    tolerance: Annotated[float, Ge(0), Le(1000), _graph(
        "Tolerance", "Learning stops when E_g changes by no more than this.", "τ",
        graph="learned")] = 0
    max_iterations: Annotated[int, Ge(1), Le(200), _graph(
        "Most iterations", "Learning stops after this many iterations.", graph="learned")] = 50

    jets: Annotated[str, _jets(
        "Jets", "The local description at each node (1): dilations and erosions, or Gabor "
        "magnitudes.", "j")] = "morphological"
    element: Annotated[Literal["disc", "hemisphere"], _jets(
        "Structuring element", "A flat disc, or MDLA's scaled hemisphere.", "g",
        jets="morphological")] = "disc"
    scales: Annotated[int, Ge(1), Le(20), _jets(
        "Scales", "The widest radius. A jet has twice this many values, and one.", "σ",
        jets="morphological")] = 9
    gabor_scales: Annotated[int, Ge(1), Le(7), _jets(
        "Scales", "How many wavelengths, each √2 times the one before.", jets="gabor")] = 5
    gabor_wavelength: Annotated[float, Ge(2.5), Le(8), _jets(
        "Shortest wave", "Its length in pixels of a 92x112 face.", jets="gabor")] = 4
    gabor_step: Annotated[int, Ge(1), Le(2), _jets(
        "Jet step", "At 2, jets are taken at every second pixel of every second row, and stand for "
        "the pixels between: a quarter of the memory.", jets="gabor")] = 1
    gabor_directions: Annotated[int, Ge(1), Le(12), _jets(
        "Directions", "Orientations, evenly spread over half a turn.", jets="gabor")] = 8
    gabor_width: Annotated[float, Ge(0.5), Le(3), _jets(
        "Envelope", "The width of the Gaussian, in multiples of π: 2 in classic EGM.", "σ/π",
        jets="gabor")] = 2
    gabor_root: Annotated[bool, _jets(
        "Square root", "Take roots of the magnitudes, so that strong edges dominate less.",
        jets="gabor")] = False
    patch: Annotated[int, Ge(0), Le(8), _jets(
        "Patch", "Above 0, a node's jet joins the four that lie this many pixels of a 92x112 face "
        "up or down and to the left or right of it.")] = 0
    log_image: Annotated[bool, _jets(
        "Log image", "Analyse the logarithm of the photo, in which lighting is an offset.")] = False
    local_contrast: Annotated[float, Ge(0), Le(20), _jets(
        "Local contrast", "Even out brightness and contrast over about this many pixels of a "
        "92x112 face before taking jets. 0 leaves the photo as it is.", "σ_c")] = 0
    jet_scaling: Annotated[Literal["normalised", "raw", "zero-mean", "unit-length"], _jets(
        "Normalisation", "Normalised jets have zero mean and nearly unit length, so brightness "
        "and contrast drop out.")] = "normalised"
    noise_floor: Annotated[float, Ge(0), Le(100), _jets(
        "Noise floor", "Grey levels of contrast below which a jet is not scaled up.",
        jet_scaling="normalised")] = 5

    matcher: Annotated[Literal["exact", "annealing", "elastic"], _matching(
        "Matcher", "The exact minimum of (5), simulated annealing on (5), or a coarse-to-fine "
        "search on (4), which charges for deformation.")] = "exact"
    max_shift: Annotated[int, Ge(0), Le(24), _matching(
        "Translation", "How far the whole graph may move each way, in pixels.", "s")] = 3
    max_move: Annotated[int, Ge(0), Le(15), _matching(
        "Node freedom", "How far a node may move on its own, in pixels.", "δ_max")] = 2
    move_step: Annotated[int, Ge(1), Le(6), _matching(
        "Node step", "Nodes move in steps of this many pixels.")] = 1
    stiffness: Annotated[float, Ge(0), Le(1000), _matching(
        "Stiffness", "The cost of a pixel of deformation in (4).", "λ", matcher="elastic")] = 0.005
    sweeps: Annotated[int, Ge(1), Le(1000), _matching(
        "Rounds", "How often annealing tries to move the graph and each node.",
        matcher="annealing")] = 80

    transform: Annotated[str, _nodes(
        "Transform", "fd: the regular and irregular discriminants (12)-(20). pca: principal "
        "components. lda: MDLA's PCA then LDA. whitening: by the variation within people.",
        "Ψ")] = "none"
    regular_dims: Annotated[int, Ge(0), Le(84), _nodes(
        "Regular dimensions", "Features kept of (17).", transform="fd")] = 3
    irregular_dims: Annotated[int, Ge(0), Le(84), _nodes(
        "Irregular dimensions", "Features kept of (18).", transform="fd")] = 3
    pca_dims: Annotated[int, Ge(1), Le(84), _nodes(
        "Principal components", "Features that PCA keeps.", transform=("pca", "lda"))] = 5
    measured_from: Annotated[Literal["reference", "mean"], _nodes(
        "Measured from", "A projected jet is compared with its reference graph's, as in section "
        "IV-B.3, or with the person's mean jet, as (12) is printed.",
        transform=("fd", "pca"))] = "reference"
    lda_features: Annotated[int, Ge(1), Le(10), _nodes(
        "Discriminant features", "Features that LDA keeps: 1 or 2 in MDLA.", transform="lda")] = 2
    lda_copies: Annotated[int, Ge(0), Le(20), _nodes(
        "Noisy copies", "Copies of each training photo that pad the client's scatter.",
        transform="lda")] = 4
    lda_noise: Annotated[float, Ge(0), Le(100), _nodes(
        "Noise of the copies", "Its standard deviation in grey levels.", transform="lda")] = 10
    choose_dims: Annotated[bool, _nodes(
        "Choose on evaluation set", "Try several sizes, and keep those with the least error on "
        "the evaluation set.", transform=("fd", "pca", "lda"))] = False
    whitening_ridge: Annotated[float, Ge(0.001), Le(100), _nodes(
        "Ridge", "Added to the scatter, as a fraction of its mean eigenvalue.", "", Stage.POWER,
        transform="whitening")] = 0.3
    weighting: Annotated[bool, _nodes(
        "Weight nodes by p1", "After matching, weight each node's cost by its Fisher ratio (7).",
        )] = False

    mirror: Annotated[bool, _virtual(
        "Mirror", "Also train on each photo's mirror image.")] = False
    head_turn: Annotated[float, Ge(0), Le(45), _virtual(
        "Head turn", "Also train on copies, and any mirror images, in which a generic head looks "
        "this many degrees to each side.")] = 0
    head_tilt: Annotated[float, Ge(0), Le(45), _virtual(
        "Head tilt", "Also train on copies that look this many degrees up and down.")] = 0
    rotation: Annotated[float, Ge(0), Le(30), _virtual(
        "Rotation", "Also train on copies turned this many degrees each way.")] = 0
    rescale: Annotated[float, Ge(0), Le(30), _virtual(
        "Scale", "Also train on copies this many per cent larger and smaller.")] = 0
    lighting: Annotated[float, Ge(0), Le(90), _virtual(
        "Lighting", "Also train on copies lit from each side, by this many per cent.")] = 0
    noise: Annotated[float, Ge(0), Le(100), _virtual(
        "Noise", "Also train on a copy with this many grey levels of noise.")] = 0

    references: Annotated[Literal["best-graph", "best-node", "best-pose"], _scoring(
        "References", "A probe's distance is that of the nearest reference graph, or the sum of "
        "each node's nearest reference. Under best-pose the nodes choose among references of one "
        "kind: all real, say, or all looking left.", model="graph")] = "best-graph"
    thresholds: Annotated[Literal["order", "order-by-person", "z"], _scoring(
        "Client thresholds", "Distances go on one scale by their rank among the training "
        "impostors' photos, among those people (MDLA's (18)), or by z-score.", "T_Q")] = "order"

    model: Annotated[str, _faces(
        "Model", "An elastic graph, or a whole-face baseline.", "", Stage.POWER)] = "graph"
    components: Annotated[int, Ge(1), Le(1000), _faces(
        "Components", "The most principal components that the baseline keeps.", "",
        Stage.TRANSFORM, model=("eigenfaces", "fisherfaces"))] = 50
    geometry: Annotated[Literal["standard", "paper"], _faces(
        "Geometry", "Faces of 92x112, or the paper's, three times as large. Choosing one also "
        "scales Δ, s and δ_max.")] = "standard"
    alignment: Annotated[Literal["eyes", "aligned", "crops"], _faces(
        "Alignment", "Align by the eyes, or take the photos as they are: already aligned, or "
        "loose crops, which also widens the search.")] = "eyes"
    # fmt: on

    def __init__(self, /, **values: Any) -> None:
        with _explained():
            super().__init__(**_spelled(values))

    # Stored settings skip this `__init__`, as they may name a plug-in that is away.
    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]

    @property
    def face_scale(self) -> int:
        """The size of the aligned face, in multiples of 92x112."""
        return 3 if self.geometry == "paper" else 1

    @property
    def gabor_frequencies(self) -> list[float]:
        """In radians a pixel. They follow the size of the face."""
        highest = 2 * math.pi / self.gabor_wavelength / self.face_scale
        return [highest / 2 ** (n / 2) for n in range(self.gabor_scales)]

    @property
    def jet_length(self) -> int:
        """M. For a plug-in it is a guess, which serves to plan memory."""
        return plugins.JETS[self.jets].length(self) * len(self.corners)

    @property
    def corners(self) -> tuple[tuple[int, int], ...]:
        """From a node to each place whose values its jet holds, in their order there."""
        side = self.patch * self.face_scale
        return tuple(dict.fromkeys((x, y) for y in (-side, side) for x in (-side, side)))

    @property
    def jet_reach(self) -> int:
        """How many pixels a jet sees around its node."""
        reach = plugins.JETS[self.jets].reach(self)
        reach = math.hypot(reach, self.local_contrast * self.face_scale)
        return math.ceil(reach + math.hypot(*self.corners[0]))

    def changed(self, /, **changes: Any) -> Self:
        """A copy with some settings changed.

        Parameters
        ----------
        **changes
            Values, or text as typed after `--set`. Bad ones raise `InputError`.

        Returns
        -------
        Settings
        """
        changes = _spelled(changes)
        with _explained():
            result = self.model_validate(dict(self) | changes)
            return self.model_validate(dict(result) | self._lengths_for(result) | changes)

    def applies(self, name: str) -> bool:
        """Whether the setting has any effect, given the others."""
        return all(getattr(self, key) in values for key, values in about(name).when.items())

    def key(self, stage: Stage = Stage.SCORING) -> tuple[Any, ...]:
        """The values that results of `stage` depend on."""
        revisions = (table.revisions[getattr(self, name)] for name, table in plugins.TABLES.items())
        return _key(self, stage), *revisions

    def differences(self, base: "Settings") -> dict[str, Any]:
        """The changes that turn `base` into these settings."""
        changes = {name: value for name, value in self if value != getattr(base, name)}
        implied = base
        if layout := {name: changes[name] for name in ("geometry", "alignment") if name in changes}:
            implied = base.changed(**layout)
        return layout | {name: value for name, value in self if value != getattr(implied, name)}

    def __repr__(self) -> str:
        changes = [f"{name}={value}" for name, value in self.differences(Settings()).items()]
        return f"<Settings: the defaults{' but for ' + some_of(changes, 5) if changes else ''}>"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        changed_from = {name: old for name, old in Settings() if old != getattr(self, name)}
        rows = (
            {"Setting": name, "Value": value, "Default": changed_from.get(name)}
            | {"Meaning": about(name).help}
            for name, value in self
            if self.applies(name)
        )
        return table_html(rows, "Settings that have no effect here are left out.")

    def _lengths_for(self, other: "Settings") -> dict[str, int]:
        """These lengths on the faces of `other`, which may be larger or more loosely cropped."""
        looser = (other.alignment == "crops") - (self.alignment == "crops")
        lengths = {}
        for name, widening in _WIDENING_FOR_CROPS.items():
            length = getattr(self, name) / self.face_scale + looser * widening
            least, most = limits(name) or (0, math.inf)
            lengths[name] = int(min(max(round(length * other.face_scale), least), most))
        if self.move_step == 1:  # Every pixel, whatever the size of the face.
            del lengths["move_step"]
        return lengths


_WIDENING_FOR_CROPS = {"spacing": 0, "max_shift": 5, "max_move": 1, "move_step": 0}


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        problem = error.errors()[0]
        name, reason = problem["loc"][0], problem["msg"].replace("Input", "it", 1)
        raise InputError(f"The setting {name} cannot be {problem['input']!r}: {reason}") from None


@lru_cache(maxsize=1024)
def _key(settings: Settings, stage: Stage) -> tuple[tuple[str, Any], ...]:
    # 5 and 5.0 are one value, so they must give one key.
    values = {
        name: value if isinstance(value, str) else float(value) for name, value in settings
        if about(name).stage <= stage and settings.applies(name)
    }
    if stage >= Stage.POWER and plugins.TRANSFORMS[settings.transform].before_learning:
        values["transform"] = settings.transform
    if stage >= Stage.GRAPH and not plugins.JETS.is_built_in(settings.jets):
        values["scales"] = settings.scales  # A plug-in's reach, by which masks widen.
    return tuple(values.items())


def _metadata(name: str, kind: type) -> list[Any]:
    return [item for item in Settings.model_fields[name].metadata if isinstance(item, kind)]


@cache
def about(name: str) -> About:
    """The label, symbol, help and stage of a setting."""
    return _metadata(name, About)[0]


def choices(name: str) -> tuple[str, ...]:
    """The values that a setting can take; none for numbers and switches."""
    if name in plugins.TABLES:
        return tuple(plugins.TABLES[name].parts)
    return get_args(Settings.model_fields[name].annotation)


def limits(name: str) -> tuple[float, float] | None:
    """The least and greatest value of a numeric setting."""
    lowest, highest = _metadata(name, Ge), _metadata(name, Le)
    return (lowest[0].ge, highest[0].le) if lowest else None


_SYMBOLS = {
    "l": "nodes", "delta": "spacing", "delta_max": "max_move", "tau": "tolerance",
    "lambda": "stiffness",
}


def setting_name(typed: str) -> str:
    """The setting that a user means: in any case, with hyphens, or as a symbol spelled out."""
    name = typed.strip().lower().replace("-", "_")
    name = _SYMBOLS.get(name, name)
    if name not in Settings.model_fields:
        close = difflib.get_close_matches(name, Settings.model_fields, 1)
        hint = f"; did you mean {close[0]}?" if close else ""
        raise InputError(f"There is no setting called {typed!r}{hint}")
    return name


def _spelled(typed: dict[str, Any]) -> dict[str, Any]:
    values = {setting_name(name): value for name, value in typed.items()}
    return {name: _chosen(name, value) for name, value in values.items()}


def _chosen(name: str, value: Any) -> Any:
    if not (options := choices(name)):
        return value
    for option in options:
        if option.lower() == str(value).strip().lower():
            return option
    raise InputError(f"The setting {name} cannot be {value!r}: choose from {', '.join(options)}")
