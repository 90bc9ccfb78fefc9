"""All that the node inspector draws of one site."""

from dataclasses import dataclass
from typing import Self

from egm_studio.analysis.node_evidence import NodeEvidence, node_evidence
from egm_studio.drawing.scene import Plot
from egm_studio.faces.face import Face
from egm_studio.figures import node
from egm_studio.study.study import Study


@dataclass(frozen=True, eq=False)
class NodeScenes:
    study: Study
    evidence: NodeEvidence
    rank: Plot
    jets: Plot
    costs: list[Plot]
    projection: node.ProjectionScene | None
    patches: tuple[list[tuple[Face, str]], ...]

    @classmethod
    def of(cls, study: Study, person: str, site: int) -> Self:
        evidence = node_evidence(study, person, site)
        return cls(
            study,
            evidence,
            node.rank_plot(evidence),
            node.jet_plot(evidence, study.settings),
            node.cost_plots(evidence),
            node.projection_scene(evidence),
            node.patches(study, evidence),
        )
