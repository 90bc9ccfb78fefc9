"""The JSON document of a study file."""

from pathlib import PurePath
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, NonNegativeInt, ValidationError

from egm_studio.errors import InputError
from egm_studio.faces.face import EyesFrom
from egm_studio.faces.records import Eyes, Role
from egm_studio.study.edits import Record
from egm_studio.study.file.archive import Damaged
from egm_studio.study.plan import Plan

FORMAT = "egm-studio study"
VERSION = 1

PlanName = Literal["plan", "baseline"]


class NewerFile(InputError):
    """Says why a study file needs a later release, in words that follow its name."""


def _usable(path: str) -> str:
    if "\0" in path:
        raise ValueError("it is no path")
    return path


PathText = Annotated[str, AfterValidator(_usable)]


class Location(Record):
    """The photos' folder, and the way to it from the study file's, if there is one."""

    absolute: PathText
    relative: PathText | None


class ReadingRecord(Record):
    """The fields of `Reading`."""

    fingerprint: str
    eyes: Eyes | None
    eyes_from: EyesFrom
    confidence: Annotated[float, Field(ge=0, le=1)]
    warning: str


class PhotoRecord(Record):
    """The fields of `Photo`, and what reading it gave if it could be used."""

    path: PathText
    person: str
    eyes: Eyes | None
    role: Role | None
    columns: dict[str, str]
    reading: ReadingRecord | None


class SkippedRecord(Record):
    path: str
    reason: str


class DataRecord(Record):
    """`sources` start from the photos' folder, and `split` from the study file's."""

    location: Location | Literal["sample", "arrays"]
    sources: tuple[PathText, ...]
    split: PathText | None
    people_from: str
    ignore_annotations: bool
    naming: str
    description: str
    photos: Annotated[tuple[PhotoRecord, ...], Field(min_length=1)]
    skipped: tuple[SkippedRecord, ...]


class ResultRecord(Record):
    """A result of `Plan.methods[method]`. `inputs` is a hash of the images that it came from."""

    plan: PlanName
    method: NonNegativeInt
    inputs: str
    arrays: str


class GraphRecord(ResultRecord):
    person: str
    training: Annotated[tuple[str, ...], Field(min_length=1)]
    measure: str
    notes: tuple[str, ...]


class ScoresRecord(ResultRecord):
    fold: NonNegativeInt
    role: Literal["eval", "test"]


class ImportedRecord(Record):
    """Each fold names the arrays of its evaluation and its test scores."""

    name: str
    folds: Annotated[tuple[tuple[str | None, str | None], ...], Field(min_length=1)]


class Document(Record):
    format: str = FORMAT
    version: int = VERSION
    release: str
    data: DataRecord
    plan: Plan
    baseline: Plan | None
    tested: tuple[str, ...]
    graphs: tuple[GraphRecord, ...]
    scores: tuple[ScoresRecord, ...]
    imported: tuple[ImportedRecord, ...]
    view: dict[str, Any]


def parse_document(content: Any) -> Document:
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise Damaged("it is not a study of EGM Studio")
    if not isinstance(version := content.get("version"), int) or version < 1:
        raise Damaged("it has no version")
    if version > VERSION:
        raise NewerFile(f"it is in version {version} of the format, and this one reads {VERSION}")
    try:
        document = Document.model_validate(content)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))[:200]
        if {one["type"] for one in error.errors()} == {"extra_forbidden"}:
            raise NewerFile(f"it holds {where!r}, which this one does not know") from None
        raise Damaged(f"{where!r}: {problem['msg']}") from None
    _check(document)
    return document


def _check(document: Document) -> None:
    paths = [photo.path for photo in document.data.photos]
    if len(set(paths)) < len(paths):
        raise Damaged("it lists a photo twice")
    if document.data.location != "arrays":
        for path in paths:
            if PurePath(path).anchor or ".." in PurePath(path).parts:
                raise Damaged(f"the photo {path!r} lies outside the photos' folder")
    for record in (*document.graphs, *document.scores):
        plan = getattr(document, record.plan)
        if plan is None or record.method >= len(plan.methods):
            raise Damaged("a stored result belongs to no method")
