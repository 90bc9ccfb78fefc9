import egm_studio as egm
from egm_studio.study.data import splitting


def test_a_person_with_too_many_training_photos_trains_on_a_spread_of_them(monkeypatch):
    monkeypatch.setattr(splitting, "MOST_TRAINING", 5)
    study = egm.open_study()
    person = study.split.clients[0]
    paths = [photo.path for photo in study.people[person]]
    assert not study.splitting.note
    study = study.edited(study.edits.with_role(paths, "train"))
    assert [photo.path for photo in study.split.training(person)] == paths[::2]
    assert "at most 5 photos" in study.splitting.note
    assert "5 are left out" in study.splitting.note
