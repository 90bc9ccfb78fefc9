"""The three ways of looking at a claim. Each is made on a worker, and then only draws."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from egm_studio.analysis.annealing_course import annealing_course
from egm_studio.analysis.explanation import Explanation, Verdict
from egm_studio.analysis.jet_fields import jet_fields
from egm_studio.drawing.scene import Panel
from egm_studio.figures.annealing import AnnealingScene
from egm_studio.figures.claim import backdrops
from egm_studio.figures.jets import JetScene
from egm_studio.figures.match import MatchScene, score_plot, whole_faces

Mode = Literal["match", "annealing", "jets"]
Content = Panel | str | None
"""A panel, a sentence in its place, or nothing, which leaves the room to the others."""

EYE = 29.0, 48.0


@dataclass(frozen=True)
class Pointer:
    """What the user points at: a lattice `site`, a `pixel` of the face and the player's `frame`."""

    site: int | None
    pixel: tuple[float, float]
    frame: int


class Display:
    """Fixed contents. `frames` is the length of the player, which starts at `first_frame`."""

    frames = first_frame = 0

    def __init__(self, *contents: Content) -> None:
        self._contents = list(contents)

    def contents(self, pointer: Pointer) -> list[Content]:
        return self._contents


class NodesDisplay(Display):
    def __init__(self, scene: MatchScene, scores: Content) -> None:
        self.scene, self._scores = scene, scores

    def contents(self, pointer: Pointer) -> list[Content]:
        reference, probe, costs = self.scene.marking(self.scene.graph.index_of(pointer.site))
        return [reference, probe, self.scene.surface, costs, self._scores]


class AnnealingDisplay(Display):
    def __init__(self, scene: AnnealingScene) -> None:
        self._scene, self.frames = scene, len(scene.course.costs)
        self.first_frame = self.frames - 1

    def contents(self, pointer: Pointer) -> list[Content]:
        scene, frame = self._scene, pointer.frame
        return [scene.face(frame), scene.exact, scene.surface(frame), scene.curve(frame)]


class JetsDisplay(Display):
    def __init__(self, scene: JetScene) -> None:
        self._scene, self.frames = scene, len(scene.pictures)
        self.first_frame = self.frames // 3

    def contents(self, pointer: Pointer) -> list[Content]:
        scene, plane = self._scene, pointer.frame
        cursor = scene.pixel(*np.multiply(pointer.pixel, scene.settings.face_scale))
        return [*scene.planes(plane, cursor), scene.likeness(cursor), scene.jets(plane, cursor)]


def display_of(
    mode: Mode, claim: Explanation, verdict: Verdict | None, reference: int, on_photos: bool
) -> Display:
    graph, settings = claim.graph, claim.fold.settings
    faces = backdrops(claim, reference, on_photos and mode != "jets")
    if mode == "match":
        scores: Content = "Once the threshold is found, this shows the evaluation set's scores."
        if verdict:
            scores = score_plot(claim, verdict) or "There is no evaluation set to compare with."
        if graph:
            return NodesDisplay(MatchScene(claim, graph, reference, faces, verdict), scores)
        return Display(*whole_faces(claim, reference, faces), None, scores)
    if not graph:
        lacking = "jets" if mode == "jets" else "graph to anneal"
        return Display(f"The model {settings.model} compares whole faces and has no {lacking}.")
    if mode == "jets":
        return JetsDisplay(JetScene.of(settings, faces, jet_fields(claim, reference)))
    course = annealing_course(claim, reference)
    return AnnealingDisplay(AnnealingScene(graph, reference, faces[1], course))
