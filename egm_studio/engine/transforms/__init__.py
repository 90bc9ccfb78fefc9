"""Maps of a node's jets that bring out who is who, section III-C."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from egm_studio.engine.matching.template import Metric, Template
    from egm_studio.engine.transforms.projections import Projection


@dataclass(frozen=True)
class Transform:
    """The interface of `plugins.TRANSFORMS`: three places to act, and what `choose_dims` tries.

    `before_learning(gallery)` gives a metric for every lattice site, which all clients share.
    `in_matching(gallery, clients, templates)` gives each template a metric fitted to its graph.
    `after_matching(genuine, impostor, references, settings)` is fitted to the matched jets,
    of which the impostors' are given as `projections.Moments`.
    """

    before_learning: "Callable[..., Metric] | None" = None
    in_matching: "Callable[..., list[Template]] | None" = None
    after_matching: "Callable[..., Projection] | None" = None
    sizes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)


NONE = Transform()
