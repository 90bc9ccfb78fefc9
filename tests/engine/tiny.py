"""Small galleries and studies of the sample's faces."""

from dataclasses import replace
from functools import cache

import numpy as np

from egm_studio.bundled import SAMPLE
from egm_studio.datasets.loading import load_faces
from egm_studio.engine.cache import jet_cache, result_cache
from egm_studio.engine.gallery import Gallery
from egm_studio.engine.jets.compute import jet_block
from egm_studio.engine.learning.client_graph import Constraints
from egm_studio.engine.scoring.verification import score, train
from egm_studio.study.data_set import sample_set
from egm_studio.study.face_set import sample_of


@cache
def sample(person, number, scale=1):
    path = f"s{person}/{number}.pgm"
    photos = [photo for photo in sample_set().catalogue.photos if photo.path == path]
    (face,) = load_faces(SAMPLE, photos, scale=scale)
    return sample_of(face)


def samples(people=4, images=(1, 2, 3), scale=1):
    return [sample(person, n, scale) for person in range(1, people + 1) for n in images]


def repainted(original, pixels):
    pixels = np.broadcast_to(pixels, original.pixels.shape).astype(np.uint8)
    return replace(original, key=f"{hash(pixels.tobytes())}", pixels=pixels)


def gallery_of(settings, people=4, images=(1, 2, 3)):
    return Gallery(samples(people, images, settings.face_scale), settings)


def unconstrained(gallery):
    none = np.zeros(len(gallery.lattice.sites), bool)
    return Constraints(none, none)


def verifiers_of(gallery, names=None):
    names = names or list(gallery.clients)
    clients = [gallery.clients[name] for name in names]
    return train(gallery, clients, dict.fromkeys(names, unconstrained(gallery)))


def scores_of(gallery, probes, names=None):
    verifiers = verifiers_of(gallery, names)
    return score(verifiers, probes, np.ones((len(verifiers), len(probes)), bool), gallery.settings)


def planes_of(one, settings):
    """The jets (H, W, M) of one sample, in float64."""
    return jet_block([one.image], settings)[..., 0].astype(np.float64)


def forget():
    jet_cache.clear()
    result_cache.clear()
