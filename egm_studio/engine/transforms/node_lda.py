"""MDLA's PCA then LDA at each node, its (4) to (14). The result acts inside the matching cost."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from egm_studio.engine._blocks.passes import Task
from egm_studio.engine.gallery import Client, Gallery
from egm_studio.engine.jets.compute import jets_at
from egm_studio.engine.matching.template import Metric, Template
from egm_studio.engine.samples import Sample
from egm_studio.engine.transforms import Transform
from egm_studio.engine.transforms.discriminant import (
    principal_components,
    regular_transform,
    scatter,
)
from egm_studio.engine.virtual import noisy_copy
from egm_studio.jobs import parallel_map

_RIDGE = 1e-4  # Of the impostors' variance: keeps the client's scatter invertible without copies.


def lda_templates(
    gallery: Gallery, clients: Sequence[Client], templates: Sequence[Template]
) -> list[Template]:
    """The clients' plain `templates` with their own discriminant metrics."""
    settings = gallery.settings
    readers = [partial(jets_at, template.nodes) for template in templates]
    everyone = np.arange(len(gallery.training))
    pooled = gallery.run(gallery.training, [Task(r, everyone) for r in readers], "Fitting PCA")
    padded: list[Sample] = []
    tasks = []
    for client, reader in zip(clients, readers, strict=True):
        own = client.references + [
            noisy_copy(sample, settings.lda_noise, gallery.seed, number + 1)
            for sample in client.references
            for number in range(0 if sample.variant else settings.lda_copies)
        ]
        tasks.append(Task(reader, len(padded) + np.arange(len(own))))
        padded += own
    genuine = gallery.run(padded, tasks, "Fitting LDA")

    def fit(number: int) -> Template:
        client, template = clients[number], templates[number]
        own_jets, all_jets = genuine[number], pooled[number]
        components = principal_components(all_jets, settings.pca_dims)
        impostor = all_jets[..., gallery.impostors(client)]
        matrix = (
            lda(components @ own_jets, components @ impostor, settings.lda_features) @ components
        )
        metric = Metric(np.ascontiguousarray(own_jets.mean(2)), np.ascontiguousarray(matrix, "f4"))
        return Template.of(template.nodes, template.jets, metric)

    return list(parallel_map(fit, range(len(clients)), "Fitting LDA"))


def lda(genuine: np.ndarray, impostor: np.ndarray, features: int) -> np.ndarray:
    """MDLA's (7) to (11): least client over impostor scatter, both about the client's mean."""
    mean = genuine.mean(2)
    near, far = scatter(genuine, mean), scatter(impostor, mean)
    ridge = _RIDGE * np.trace(far, axis1=1, axis2=2)[:, None, None] * np.eye(far.shape[1])
    return regular_transform(near + ridge / far.shape[1], far, features)


LDA = Transform(in_matching=lda_templates, sizes={"pca_dims": (3, 4, 5, 8), "lda_noise": (3, 10)})
