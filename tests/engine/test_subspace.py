import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import egm_studio as egm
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
    with pytest.raises(InputError, match="two training photos"):
        tiny.verifiers_of(tiny.gallery_of(Settings(model="fisherfaces"), images=(1,)))


def test_an_embedding_scores_by_the_nearest_reference_and_sees_each_face_once():
    seen = []

    def rows(face):
        seen.append(face)
        return face.mean(1)[None]

    egm.register_embedding("rows", rows)
    gallery, probes = tiny.gallery_of(Settings(model="Rows")), tiny.samples(5, (4,))
    known, unknown = ([one.pixels.mean(1) for one in group] for group in (gallery.training, probes))
    (verifier,) = tiny.verifiers_of(gallery, ["s1"])
    expected = verifier.scale.scores(cdist(unknown, known[:3]).min(1))
    assert tiny.scores_of(gallery, probes)[0] == pytest.approx(expected, abs=1e-4)
    assert len(seen) == 17
    assert {(face.shape, face.dtype.name) for face in seen} == {((112, 92), "float32")}
    egm.register_embedding("rows", lambda face: face.mean(0))
    assert tiny.scores_of(gallery, probes)[0] != pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda face: face, "not a vector"),
        (lambda face: None, "no finite numbers for s1/1.pgm"),
        (lambda face: [np.nan], "no finite numbers"),
        (lambda face: face[face > 99], "one length"),
    ],
)
def test_a_bad_embedding_is_refused(function, message):
    egm.register_embedding("bad", function)
    with pytest.raises(InputError, match=message):
        tiny.verifiers_of(tiny.gallery_of(Settings(model="bad")))
