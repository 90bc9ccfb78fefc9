"""The three ways of looking at a claim. Each is made on a worker, and then only draws."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from egm_studio.analysis.claim_details import annealing_course, jet_fields
from egm_studio.analysis.explanation import Explanation, Judgement
from egm_studio.drawing.animation import Animation, moment
from egm_studio.drawing.scene import Figure, Panel
from egm_studio.engine.arrays import compute_jets
from egm_studio.figures.annealing import AnnealingScene
from egm_studio.figures.claim import backdrops
from egm_studio.figures.jets import JetScene, plane_words
from egm_studio.figures.match import MatchScene, score_plot, whole_faces
from egm_studio.figures.matching_play import JUDGED, SECONDS, MatchingPlay, Posture

Mode = Literal["match", "annealing", "jets"]
Content = Panel | str | None
"""A panel, a sentence in its place, or nothing, which leaves the room to the others."""

EYE = 29.0, 48.0

_ANNEALING_SECONDS, _PLANE_SECONDS = 7, 0.6


@dataclass(frozen=True)
class Pointer:
    """What the user points at: a lattice `site`, a `pixel` of the face and the player's `position`.

    `hand` is the graph as the user has dragged it.
    """

    site: int | None
    pixel: tuple[float, float]
    position: float
    hand: Posture | None = None


class ClaimDisplay:
    """Fixed contents: two faces and two plots. The player has a beat for each of `seconds`."""

    seconds: Sequence[float] = ()
    first_frame = 0

    def __init__(self, *contents: Content) -> None:
        self._contents = list(contents)

    def contents(self, pointer: Pointer) -> list[Content]:
        return self._contents

    def words(self, pointer: Pointer) -> str:
        """What is happening, or "" where the verdict's reasons say it."""
        return ""

    def animation(self, pointer: Pointer) -> Animation:
        """The player's frames, as the two faces and the last plot."""

        def figure_at(position: float) -> Figure:
            now = replace(pointer, position=position)
            first, second, _, last = self.contents(now)
            panels = [one for one in (first, second, last) if isinstance(one, Panel)]
            return Figure(panels, title=self.words(now))

        return Animation(self.seconds, figure_at, smooth=False)


class NodesDisplay(ClaimDisplay):
    seconds, first_frame = SECONDS, JUDGED

    def __init__(self, play: MatchingPlay, scores: Content) -> None:
        self.play, self.scene, self._scores = play, play.scene, scores

    def contents(self, pointer: Pointer) -> list[Content]:
        play, at, node = self.play, pointer.position, self.scene.graph.index_of(pointer.site)
        reference, probe, costs = self.scene.marking(node)
        if moment(at)[0] == JUDGED:
            return [reference, probe, costs, self._scores]
        probe = play.probe(at, pointer.hand, node)
        return [reference, probe, play.surface(at, pointer.hand), play.meter(at, pointer.hand)]

    def words(self, pointer: Pointer) -> str:
        return self.play.words(pointer.position, pointer.hand)

    def animation(self, pointer: Pointer) -> Animation:
        return replace(super().animation(pointer), seconds=SECONDS[:JUDGED], smooth=True)


class AnnealingDisplay(ClaimDisplay):
    def __init__(self, scene: AnnealingScene) -> None:
        self._scene, rounds = scene, len(scene.course.costs)
        self.seconds, self.first_frame = [_ANNEALING_SECONDS / rounds] * rounds, rounds - 1

    def contents(self, pointer: Pointer) -> list[Content]:
        scene, frame = self._scene, moment(pointer.position)[0]
        return [scene.exact, scene.face(frame), scene.surface(frame), scene.curve(frame)]

    def words(self, pointer: Pointer) -> str:
        return self._scene.words(moment(pointer.position)[0])


class JetsDisplay(ClaimDisplay):
    def __init__(self, scene: JetScene) -> None:
        self._scene, planes = scene, len(scene.pictures)
        self.seconds, self.first_frame = [_PLANE_SECONDS] * planes, planes // 3

    def contents(self, pointer: Pointer) -> list[Content]:
        scene, plane = self._scene, moment(pointer.position)[0]
        cursor = scene.pixel(*np.multiply(pointer.pixel, scene.settings.face_scale))
        return [*scene.planes(plane, cursor), scene.likeness(cursor), scene.jets(plane, cursor)]

    def words(self, pointer: Pointer) -> str:
        return plane_words(self._scene.settings, moment(pointer.position)[0])


def display_of(
    mode: Mode, claim: Explanation, verdict: Judgement | None, reference: int, on_photos: bool
) -> ClaimDisplay:
    graph, settings = claim.graph, claim.fold.settings
    faces = backdrops(claim, reference, on_photos and mode != "jets")
    if mode == "match":
        scores: Content = "Once the threshold is found, this shows the evaluation set's scores."
        if verdict:
            scores = score_plot(claim, verdict) or "There is no evaluation set to compare with."
        if graph:
            scene = MatchScene(claim, graph, reference, faces, verdict)
            jets = compute_jets(claim.sample.image, settings)
            return NodesDisplay(MatchingPlay(scene, jets), scores)
        return ClaimDisplay(*whole_faces(claim, reference, faces), None, scores)
    if not graph:
        lacking = "jets" if mode == "jets" else "graph to anneal"
        return ClaimDisplay(
            None, f"The model {settings.model} compares whole faces and has no {lacking}."
        )
    if mode == "jets":
        return JetsDisplay(JetScene.of(settings, faces, jet_fields(claim, reference)))
    course = annealing_course(claim, reference)
    return AnnealingDisplay(AnnealingScene(graph, reference, faces[1], course))
