"""Where a node transform may act: before learning, inside matching, or after it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

if TYPE_CHECKING:
    import numpy as np

    from egm_studio.engine.gallery import Client, Gallery
    from egm_studio.engine.matching.template import Metric, Template
    from egm_studio.engine.settings import Settings
    from egm_studio.engine.transforms.projections import Projection

Sizes = Mapping[str, tuple[int, ...]]


class Transform:
    """The interface of `plugins.TRANSFORMS`. As it stands, it leaves the jets alone.

    `acts` names the method that a transform overrides. `sizes` are what `choose_dims` tries.
    """

    acts: ClassVar[str] = ""
    sizes: ClassVar[Sizes] = {}

    def before_learning(self, gallery: Gallery) -> Metric | None:
        """A metric for every lattice site, shared by all clients."""
        return None

    def in_matching(
        self, gallery: Gallery, clients: Sequence[Client], templates: list[Template]
    ) -> list[Template]:
        """The clients' `templates`, each with a metric that is fitted to its graph."""
        return templates

    def after_matching(
        self, genuine: np.ndarray, impostor: np.ndarray, references: np.ndarray, settings: Settings
    ) -> Projection | None:
        """From matched jets, (L, M, claims) each, and the `references` (R, L, M)."""
        return None


NONE = Transform()
