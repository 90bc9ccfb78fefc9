"""Small galleries and studies of the sample's faces."""

from dataclasses import replace
from functools import cache

import numpy as np

from egm_studio.bundled import SAMPLE
from egm_studio.datasets.loading import Loader
from egm_studio.engine.cache import Caches
from egm_studio.engine.gallery import Gallery
from egm_studio.engine.jets.compute import jet_block
from egm_studio.engine.learning.energy import Constraints
from egm_studio.engine.learning.expansion import Frontier, expand_and_erase
from egm_studio.engine.scoring.verification import score, train
from egm_studio.study.data.data_set import sample_set
from egm_studio.study.data.face_set import sample_of

CACHES = Caches()
PHOTOS = sample_set().catalogue.photos


@cache
def sample(person, number, scale=1):
    path = f"s{person}/{number}.pgm"
    photos = [photo for photo in PHOTOS if photo.path == path]
    (face,) = Loader(SAMPLE, photos).faces(scale)
    return sample_of(face)


def samples(people=4, images=(1, 2, 3), scale=1):
    return [sample(person, n, scale) for person in range(1, people + 1) for n in images]


def repainted(original, pixels):
    pixels = np.broadcast_to(pixels, original.pixels.shape).astype(np.uint8)
    return replace(original, key=f"{hash(pixels.tobytes())}", pixels=pixels)


def gallery_of(settings, people=4, images=(1, 2, 3)):
    return Gallery(samples(people, images, settings.face_scale), settings, caches=CACHES)


def unconstrained(gallery):
    return Constraints.none(len(gallery.lattice.sites))


def verifiers_of(gallery, names=None):
    names = names or list(gallery.clients)
    return train(gallery, [(gallery.clients[name], unconstrained(gallery)) for name in names])


def scores_of(gallery, probes, names=None):
    verifiers = verifiers_of(gallery, names)
    return score(gallery, verifiers, probes, np.ones((len(verifiers), len(probes)), bool))


def steps_on(lattice, start, energy, constraints, settings, seed=0):
    frontier = Frontier(lattice, start, constraints, settings, np.random.default_rng(seed))
    return list(expand_and_erase(start, energy, frontier, settings))


def planes_of(one, settings):
    """The jets (H, W, M) of one sample, in float64."""
    return jet_block([one.image], settings)[..., 0].astype(np.float64)


def forget():
    CACHES.clear()
