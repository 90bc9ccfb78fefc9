"""The two faces of a claim, and the words for its verdict."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from egm_studio.analysis.explanation import Explanation, Judgement
from egm_studio.drawing.scene import Bitmap, ImagePanel, Layer
from egm_studio.engine.samples import Sample
from egm_studio.engine.scoring.likeness import Likeness
from egm_studio.figures.faces import badge, framing, picture
from egm_studio.figures.photo import Photograph
from egm_studio.study.regions import place_names


@dataclass(frozen=True, eq=False)
class Backdrop:
    """An aligned face, or the `photograph` that it was cut from, to draw a graph on."""

    name: str
    aligned: Bitmap
    badge: str
    photograph: Photograph | None = None
    window: tuple[float, float, float, float] | None = None

    @cached_property
    def picture(self) -> Bitmap:
        return self.photograph.picture if self.photograph else self.aligned

    def place(self, points: np.ndarray) -> np.ndarray:
        """Points (..., 2) of the aligned face, on this picture."""
        return self.photograph.place(points) if self.photograph else points

    def panel(self, layers: list[Layer], **more: Any) -> ImagePanel:
        window = None if self.photograph else self.window
        return ImagePanel([self.picture, *layers], badge=self.badge, window=window, **more)


def backdrops(claim: Explanation, reference: int, on_photos: bool) -> tuple[Backdrop, Backdrop]:
    """Of a reference and the probe. A virtual reference has no photo, so it stays as it is."""
    study, sample, probe = claim.study, claim.client.references[reference], claim.probe
    face, altered = study.faces[sample.origin], claim.is_altered
    nodes = np.empty((0, 2))
    if graph := claim.graph:
        nodes = np.concatenate([graph.nodes, graph.nodes + graph.offsets[reference]])
    window = framing(sample.inside | probe.inside, nodes)
    return (
        Backdrop(
            reference_name(sample),
            Bitmap(sample.image) if sample.variant else picture(face),
            badge(study, sample.origin) or ("virtual" if sample.variant else ""),
            Photograph.read(study, face) if on_photos and not sample.variant else None,
            window,
        ),
        Backdrop(
            probe.photo.path,
            picture(probe),
            "altered" if altered else "" if claim.file else badge(study, probe.photo.path),
            Photograph.read(study, probe, claim.file) if on_photos and not altered else None,
            window,
        ),
    )


def reference_name(sample: Sample) -> str:
    return f"{sample.origin}, {sample.variant}" if sample.variant else sample.origin


def figure_text(value: float) -> str:
    """Three significant digits, and no exponent for a large number."""
    return (f"{value:,.0f}" if abs(value) >= 100 else f"{value + 0.0:.3g}").replace("-", "−")


def pair_text(offset: np.ndarray) -> str:
    return f"({offset[0]}, {offset[1]})".replace("-", "−")


def headline(claim: Explanation, verdict: Judgement | None) -> str:
    """The decision, and whether it is right."""
    person, shown = claim.client.name, claim.probe.photo.person
    if claim.is_reference:
        return f"No verdict: {person} was learned from this photo"
    if not verdict:
        return f"Is this {person}?"
    accepted = verdict.decision.accepted
    if accepted is None:
        return f"No verdict on whether this is {person}"
    if claim.is_genuine is None:
        return f"Accepted as {person}" if accepted else f"Rejected as {person}"
    if claim.is_genuine:
        return f"{'Rightly accepted:' if accepted else 'False reject:'} this is {person}"
    return f"{'False accept:' if accepted else 'Rightly rejected:'} this is {shown}, not {person}"


def reasons(claim: Explanation, verdict: Judgement | None, ringed: bool) -> str:
    """The score against the threshold, and the nodes that weigh most if they are `ringed`."""
    if claim.is_reference:
        return "For a verdict, choose another photo under Probe, or drop one on the window."
    if not verdict:
        return "Finding the threshold…"
    decision, likeness = verdict.decision, Likeness.under(claim.fold.settings)
    score, threshold = decision.score, decision.threshold
    if threshold is None:
        return f"The likeness is {likeness.text(score)} of 100, but {decision.rule}."
    text = (
        f"Likeness {likeness.text(score, threshold)} of 100 "
        f"{'reaches' if decision.accepted else 'is below'} the threshold, "
        f"{likeness.text(threshold, score)} ({decision.rule})."
    )
    if not claim.graph:
        return f"{text} The model {claim.fold.settings.model} compares whole faces, with no nodes."
    if not (ringed and len(verdict.weightiest)):
        return text
    places = place_names(claim.graph.nodes[verdict.weightiest], claim.fold.settings.face_scale)
    side = "for" if decision.accepted else "against"
    return f"{text} Rings mark what speaks most {side} it: {places}."


def cautions(claim: Explanation, verdict: Judgement | None) -> list[str]:
    """What makes this claim a poor guide."""
    notes = list(verdict.decision.notes) if verdict else []
    if not claim.file and claim.fold.split.role_of(claim.probe.photo.path) == "test":
        notes.append("This is a test photo: an edit that it guides spoils the test results.")
    elif claim.is_genuine is False and claim.fold.split.role_of(claim.probe.photo.path) == "train":
        notes.append(f"This is a training photo, which {claim.client.name} was learned against.")
    if not claim.study.split.training(claim.client.name):
        notes.append(f"{claim.client.name} is no client here, so their first photos train.")
    return notes
