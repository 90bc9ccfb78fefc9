import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from egm_studio.engine.settings import Settings
from egm_studio.errors import InputError
from tests.engine import tiny


def vectors(samples):
    faces = np.array([one.pixels[18:103, 14:78].ravel() for one in samples], float)
    return (faces - faces.mean(1, keepdims=True)) / faces.std(1, keepdims=True)


@pytest.mark.parametrize("model", ["eigenfaces", "fisherfaces"])
def test_baselines_agree_with_scikit_learn(model):
    gallery = tiny.gallery_of(Settings(model=model, components=9), people=6)
    probes = tiny.samples(8, (4,))
    pca = PCA(9, svd_solver="full").fit(vectors(gallery.training))
    known, unknown = (pca.transform(vectors(group)) for group in (gallery.training, probes))
    if model == "fisherfaces":
        lda = LinearDiscriminantAnalysis(solver="eigen").fit(known, gallery.people)
        known, unknown = (lda.transform(group) / np.sqrt(len(known)) for group in (known, unknown))
    (verifier,) = tiny.verifiers_of(gallery, ["s1"])
    distances = verifier.model.distances(verifier.model.embedding(probes))
    assert distances == pytest.approx(cdist(unknown, known[:3]).min(1), rel=1e-3)


def test_fisherfaces_refuse_one_image_a_person():
    with pytest.raises(InputError, match="two training images"):
        tiny.verifiers_of(tiny.gallery_of(Settings(model="fisherfaces"), images=(1,)))
