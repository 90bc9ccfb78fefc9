"""The JSON document of a study file."""

from pathlib import PurePath
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, FailFast, Field, NonNegativeInt, ValidationError

from egm_studio.errors import InputError
from egm_studio.faces.face import EyesFrom
from egm_studio.faces.records import Eyes, Role
from egm_studio.study.choices.edits import Edits
from egm_studio.study.choices.plan import Method, Plan
from egm_studio.study.choices.record import Record
from egm_studio.study.file.archive import Damaged
from egm_studio.study.file.version_1 import upgraded
from egm_studio.study.ledger import Sweep

FORMAT = "egm-studio study"
VERSION = 2
_MOST_FAULTS = 50_000

Item = TypeVar("Item")
Many = Annotated[tuple[Item, ...], FailFast()]
"""Stops at the first bad item: an error for each of a million would fill the memory."""


class NewerFile(InputError):
    """Says why a study file needs a later release, in words that follow its name."""


def _usable(path: str) -> str:
    if "\0" in path:
        raise ValueError("it is no path")
    return path


PathText = Annotated[str, AfterValidator(_usable)]


class Location(Record):
    """The photos' folder, where `~` is the home folder, and any way to it from the study file's."""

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
    sources: Many[PathText]
    split: PathText | None
    people_from: str
    ignore_annotations: bool
    naming: str
    description: str
    photos: Annotated[Many[PhotoRecord], Field(min_length=1)]
    skipped: Many[SkippedRecord]


class RunRecord(Record):
    """The fields of `Run`. Each fold of `scores` names its evaluation and its test arrays.

    `choice` is what `tested` calls it.
    """

    method: Method | None
    name: str = ""
    edits: Edits = Edits()
    note: str = ""
    hidden: bool = False
    number: NonNegativeInt
    plan: Plan | None = None
    scores: Many[tuple[str | None, str | None]] = ()
    score_notes: Many[str] = ()
    origin: str = ""
    suffix: str = ""
    choice: str = ""


class ResultRecord(Record):
    """A result of the run with the number `run`, or of that run `at` a sweep's setting and value.

    `inputs` is a hash of the images that it came from, and `release` computed it.
    """

    run: NonNegativeInt
    at: tuple[str, float] | None = None
    inputs: str
    release: str
    arrays: str


class GraphRecord(ResultRecord):
    person: str
    training: Annotated[Many[str], Field(min_length=1)]
    measure: str
    notes: Many[str]

    @property
    def slot(self) -> object:
        """Which of a run's results this is."""
        return self.person


class ScoresRecord(ResultRecord):
    """`ranking` scores try the clients' images against every client, for identification."""

    fold: NonNegativeInt
    role: Literal["eval", "test"]
    ranking: bool = False

    @property
    def slot(self) -> object:
        return self.fold, self.role, self.ranking


class Document(Record):
    format: str = FORMAT
    version: int = VERSION
    release: str
    data: DataRecord
    plan: Plan
    runs: Many[RunRecord]
    current: NonNegativeInt
    sweeps: Many[Sweep] = ()
    tested: Many[Many[str]]
    has_guided: bool = False
    graphs: Many[GraphRecord]
    scores: Many[ScoresRecord]
    view: dict[str, Any]


def parse_document(content: Any) -> Document:
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise Damaged("it is not a study of EGM Studio")
    if not isinstance(version := content.get("version"), int) or version < 1:
        raise Damaged("it has no version")
    if version > VERSION:
        raise NewerFile(f"it is in version {version} of the format, and this one reads {VERSION}")
    try:
        document = Document.model_validate(upgraded(content) if version == 1 else content)
    except ValidationError as error:
        if error.error_count() > _MOST_FAULTS:  # Listing them all would fill the memory.
            raise Damaged(f"it has {error.error_count():,} faults") from None
        problems = error.errors(include_url=False, include_input=False)
        problem = problems[0]
        where = ".".join(map(str, problem["loc"]))[:200]
        if {one["type"] for one in problems} == {"extra_forbidden"}:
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
    if len({run.number for run in document.runs}) < len(document.runs):
        raise Damaged("two runs have one number")
    if any(bool(run.method) == bool(run.scores) for run in document.runs):
        raise Damaged("a run needs either a method or scores")
    own = {run.number for run in document.runs if run.method}
    if not any(r.number == document.current and r.method and not r.plan for r in document.runs):
        raise Damaged("it has no current run")
    if not own.issuperset(record.run for record in (*document.graphs, *document.scores)):
        raise Damaged("a stored result belongs to no method")
    if not own.issuperset(run for sweep in document.sweeps for run in sweep.runs):
        raise Damaged("a sweep belongs to no method")
