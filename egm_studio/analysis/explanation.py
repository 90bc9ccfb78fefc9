"""One claim taken apart: where each node went, what it cost, and what that led to."""

from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np

from egm_studio.engine.cache import key_of
from egm_studio.engine.gallery import Client
from egm_studio.engine.inspection import cost_surfaces, match_sample, node_costs
from egm_studio.engine.samples import Sample
from egm_studio.engine.scoring.graph_model import GraphModel
from egm_studio.engine.scoring.verification import Verifier
from egm_studio.errors import InputError
from egm_studio.evaluation.rates import NO_SCORE
from egm_studio.faces.face import Face
from egm_studio.study.data.face_set import sample_of
from egm_studio.study.decisions.decision import Decision, decide, probe_face
from egm_studio.study.fold import Fold
from egm_studio.study.study import Study

_NODES_NAMED = 3


@dataclass(frozen=True, eq=False)
class GraphMatch:
    """A graph on lattice `sites` (L,), from each of R references, matched into one probe.

    `shifts` (R, 2) are s, `offsets` (R, L, 2) are s + δ, and `costs` (R, L) are as the verifier
    counts them. `surfaces` (R, S) hold the least (5) for each translation of the search.
    """

    model: GraphModel
    sites: np.ndarray
    shifts: np.ndarray
    offsets: np.ndarray
    costs: np.ndarray
    surfaces: np.ndarray

    @property
    def nodes(self) -> np.ndarray:
        return self.model.template.nodes

    @property
    def counted(self) -> np.ndarray:
        """The node costs (L,) that add up to the claim's distance."""
        return self.model.counted(self.costs[..., None])[:, 0]

    def index_of(self, site: int | None) -> int | None:
        """Which node lies on a lattice site, if any."""
        return next((int(node) for node in np.flatnonzero(self.sites == site)), None)


@dataclass(frozen=True, eq=False)
class Explanation:
    """The claim that `probe` shows `client`. `distances` (R,) run beside the references.

    `file` is set for a photo from outside the set. A whole-face method has no `graph`.
    """

    study: Study
    fold: Fold
    client: Client
    verifier: Verifier
    probe: Face
    file: Path | None
    distances: np.ndarray
    graph: GraphMatch | None

    @property
    def nearest(self) -> int:
        """The nearest of the references that decide the claim."""
        graph = self.graph
        return graph.model.nearest(graph.costs) if graph else int(self.distances.argmin())

    @property
    def is_genuine(self) -> bool | None:
        """None for a photo from outside, as nobody has said whom it shows."""
        return None if self.file else self.probe.photo.person == self.client.name

    @property
    def is_altered(self) -> bool:
        """Whether the probe is a photo of the set whose pixels a diagnosis has changed."""
        original = None if self.file else self.study.faces[self.probe.photo.path]
        return original is not None and original.fingerprint != self.probe.fingerprint

    @property
    def is_reference(self) -> bool:
        """Whether the client was learned from the probe, or a copy, so that it must match."""
        origins = (self.study.faces[sample.origin] for sample in self.client.references)
        return any(face.fingerprint == self.probe.fingerprint for face in origins)

    @cached_property
    def sample(self) -> Sample:
        return sample_of(self.probe)


@dataclass(frozen=True, eq=False)
class UsualCosts:
    """Each node's mean cost (L,) in a client's training claims. One image makes no genuine one."""

    genuine: np.ndarray | None
    impostor: np.ndarray

    def weightiest(self, costs: np.ndarray, accepted: bool) -> np.ndarray:
        """The few nodes that did most for the decision, the first most.

        For an accept they lie furthest below the impostors' costs, and for a reject furthest
        above the genuine ones.
        """
        if accepted:
            gaps = self.impostor - costs
        else:
            gaps = costs - (self.impostor if self.genuine is None else self.genuine)
        order = np.argsort(-gaps, kind="stable")[:_NODES_NAMED]
        return order[gaps[order] > 0]


@dataclass(frozen=True, eq=False)
class Judgement:
    """A `decision` among the evaluation set's rising `genuine` and `impostor` scores, if any.

    `weightiest` are the nodes that did most for it, judged against the `usual` costs.
    """

    decision: Decision
    genuine: np.ndarray
    impostor: np.ndarray
    usual: UsualCosts | None
    weightiest: np.ndarray


def explain(study: Study, person: str, image: str | Path | Face | None = None) -> Explanation:
    """Match a photo of the set, an altered face of one, any file, or by default an own photo."""
    fold = study.fold_of(person)
    (verifier,) = fold.verifiers([person])
    client, model = fold.gallery.clients[person], verifier.model
    image = image or first_probe(fold, person)
    face = probe_face(image, fold.face_set)
    file = None if isinstance(image, Face) or image in fold.face_set.faces else Path(image)
    claim = partial(Explanation, study, fold, client, verifier, probe=face, file=file)
    if not isinstance(model, GraphModel):
        gaps = model.references - model.embedding([sample_of(face)])
        return claim(distances=np.linalg.norm(gaps, axis=1), graph=None)
    gallery, sample = fold.gallery, sample_of(face)
    graph = GraphMatch(
        model=model,
        sites=gallery.lattice.nearest(model.template.nodes),
        surfaces=cost_surfaces(gallery, model, sample),
        **vars(match_sample(gallery, model, sample)),
    )
    return claim(distances=graph.costs.sum(1), graph=graph)


def first_probe(fold: Fold, person: str) -> str:
    """An evaluation image of a client or else a training image, but never a test image."""
    own = (s.origin for s in (*fold.evaluation, *fold.gallery.training) if s.person == person)
    return next(own)


def hardest_probe(study: Study, person: str, genuine: bool) -> str:
    """The evaluation set's lowest-scoring image of the person, or highest-scoring impostor."""
    fold = study.fold_of(person)
    clients = fold.gallery.clients
    wanted = [s.person == person if genuine else s.person not in clients for s in fold.evaluation]
    if not any(wanted):
        whom = f"photo of {person}" if genuine else "impostor"
        raise InputError(f"The evaluation set has no {whom}")
    (scores,) = fold.score_samples(fold.evaluation, [person], np.array([wanted]))
    return fold.evaluation[np.nanargmin(scores if genuine else -scores)].origin


def judge(claim: Explanation) -> Judgement:
    """The first call for a study scores its whole evaluation set, to find the threshold."""
    shared = claim.study.fold()
    decision = decide(claim.fold, shared, claim.client.name, claim.probe)
    genuine = impostor = np.empty(0)
    if shared.split.has_evaluation_set:
        scores = shared.scores("eval")
        genuine, impostor = (own[own > NO_SCORE] for own in (scores.genuine, scores.impostor))
    if not claim.graph:
        return Judgement(decision, genuine, impostor, None, np.empty(0, np.intp))
    usual = usual_costs(claim.fold, claim.client, claim.graph.model)
    weightiest = np.empty(0, np.intp)
    if decision.accepted is not None and not claim.is_reference:
        weightiest = usual.weightiest(claim.graph.counted, decision.accepted)
    return Judgement(decision, genuine, impostor, usual, weightiest)


def usual_costs(fold: Fold, client: Client, model: GraphModel) -> UsualCosts:
    """A training image is a genuine claim on the references that were not made from it."""

    costs = partial(node_costs, fold.gallery, model)

    def compute() -> UsualCosts:
        gallery, genuine = fold.gallery, None
        impostor = model.counted(costs(gallery.training, gallery.impostors(client))).mean(1)
        if client.genuine_pairs.any():
            real = np.array([not sample.variant for sample in client.references])
            own = costs(client.pool, client.columns[real])
            own = np.where(client.genuine_pairs[:, None, real], own, np.inf)
            genuine = model.counted(own).mean(1)
        return UsualCosts(genuine, impostor)

    key = UsualCosts, key_of(fold.learned_key(client.name), fold.settings.key())
    return fold.results.get(key, compute)
