"""From the options that the commands share to the study that they ask for."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from egm_studio.errors import InputError
from egm_studio.evaluation.split import missing_for_learning
from egm_studio.study.face_set import face_shape
from egm_studio.study.file.saved import SavedStudy
from egm_studio.study.opening import open_data
from egm_studio.study.plan import Method
from egm_studio.study.study import Study


@dataclass(frozen=True)
class Request:
    """The fields are the options, where None and False leave a saved study's own choice."""

    data: tuple[Path, ...]
    split: Path | None
    people_from: str
    ignore_annotations: bool
    photos: Path | None
    changes: Mapping[str, str] = field(default_factory=dict)
    protocol: str | None = None
    seed: int | None = None
    repeats: int | None = None
    sample_impostors: bool = False
    recompute: bool = False

    def open(self) -> SavedStudy:
        """The study with its split and seed. Its methods are left to `method`."""
        if self.protocol is not None and (self.split or self.sample_impostors):
            other = "--split" if self.split else "--sample-impostors"
            raise InputError(f"{other} and --protocol both choose the split: give one of them")
        saved = open_data(
            self.data or None, split=self.split, people_from=self.people_from,
            ignore_annotations=self.ignore_annotations, photos_at=self.photos,
            recompute=self.recompute,
        )  # fmt: skip
        plan: dict[str, Any] = {"seed": self.seed, "repeats": self.repeats}
        if self.protocol is not None:
            plan |= {"protocol": self.protocol.strip().lower(), "sample_impostors": False}
        if self.sample_impostors:
            plan["sample_impostors"] = True
        given = {name: value for name, value in plan.items() if value is not None}
        return replace(saved, study=saved.study.but(**given))

    def method(self, study: Study, name: str | None) -> Method:
        """A preset, or one of the study's own methods by its full name, with `--set` applied."""
        if name is None:
            return self.adjusted(study.plan.method)
        own = [method for method in study.plan.methods if method.name == name]
        return self.adjusted(own[0] if own else study.plan.preset(name))

    def adjusted(self, method: Method) -> Method:
        return method.changed(**self.changes) if self.changes else method

    def for_person(self, method: str | None, person: str) -> SavedStudy:
        """The study under one method, if `person` may have a graph in it."""
        saved = self.open()
        study = saved.study.using(self.method(saved.study, method))
        if not study.splitting.cohort and (missing := missing_for_learning(study.split)):
            raise with_remedy(missing, study)
        study.fold_of(person)
        if missing := study.missing_for_client(person):
            raise InputError(missing)
        return replace(saved, study=study)


def refuse_fixed_repeats(study: Study) -> None:
    if study.plan.repeats > 1 and not study.splitting.protocol:
        raise InputError("--repeats needs a protocol to draw splits, and this split is fixed")


def with_remedy(missing: str, study: Study) -> InputError:
    """The error for a split that lacks something, with the way out if people are too few."""
    if study.splitting.protocol or study.splitting.from_file or study.plan.sample_impostors:
        return InputError(missing)
    return InputError(f"{missing} --sample-impostors borrows the sample's people.")


def circumstances(saved: SavedStudy, *notes: str) -> dict[str, Any]:
    """What a reader of any result should know: as JSON, and as sentences under `notes`."""
    study = saved.study
    splitting, skipped = study.splitting, study.data.skipped(*face_shape(study.settings))
    faceless = [path for path in study.without_face if study.faces[path].fingerprint]
    sentences = [
        saved.note,
        *(f"Skipped {one.path}: {one.reason}" for one in skipped),
        *(f"{path}: {face.warning}" for path, face in study.faces.items() if face.warning),
        *(f"No face was found in {path}." for path in faceless),
        splitting.note,
        *notes,
    ]
    return {
        "split": splitting.title,
        "protocol": splitting.protocol,
        "seed": study.plan.seed,
        "without_face": study.without_face,
        "skipped": [asdict(one) for one in skipped],
        "changed": saved.changed,
        "missing": saved.missing,
        "notes": [sentence for sentence in sentences if sentence],
    }
