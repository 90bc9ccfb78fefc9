"""The problem: a claim, two kinds of error, and three sets of photos."""

from egm_studio.analysis.explanation import explain
from egm_studio.gui.lessons.scripts.examples import (
    OWN_PHOTO,
    OWNER,
    STRANGER_PHOTO,
    claim,
    likeness,
    threshold,
)
from egm_studio.gui.lessons.slide import Control, Lesson, Question, Scene, Slide
from egm_studio.gui.shell.state import Selection
from egm_studio.study.study import Study

_LOOKALIKE = "s28", "s14/4.pgm"
_TURNED_AWAY = "s35", "s35/9.pgm"


def _a_claim(sample: Study) -> Slide:
    own, other = (claim(sample, OWNER, photo) for photo in (OWN_PHOTO, STRANGER_PHOTO))
    text = (
        f"Someone at a door says “I am {OWNER}”. That is a claim. The system compares "
        f"[the photo just taken](match.probe), the probe, with [a stored one](match.reference), "
        "the reference, at the places marked by dots.\n"
        f"It gives a likeness from 0 to 100, and [accepts the claim](match.verdict) from "
        f"{threshold(sample)} up. That line is the threshold."
    )
    invitation = (
        f"{OWNER} gets {likeness(sample, OWNER, OWN_PHOTO)}. Send an impostor to the door: "
        "someone else who makes the same claim."
    )
    scenes = {f"{OWNER} in person": own, "An impostor": other}
    return Slide("A claim", text, own, Control(invitation, scenes=scenes))


def _lookalike(sample: Study) -> Slide:
    person, photo = _LOOKALIKE
    text = (
        f"[This is {person}](match.reference), a client: someone whom the system knows. "
        f"[This is {sample.faces[photo].photo.person}](match.probe), who claims to be {person}. "
        "You can tell them apart."
    )
    question = Question("What will the system do?", ("Turn him away", "Let him in"), right=1)
    return Slide("A harder claim", text, claim(sample, person, photo, frame=0), question)


def _false_accept(sample: Study) -> Slide:
    text = (
        f"His likeness is {likeness(sample, *_LOOKALIKE)}, over the threshold of "
        f"{threshold(sample)}. An impostor who gets in is [a false accept](match.verdict), the "
        "first kind of error.\nA higher threshold would stop him. But that has a price."
    )
    return Slide("A false accept", text, claim(sample, *_LOOKALIKE))


def _false_reject(sample: Study) -> Slide:
    person, photo = _TURNED_AWAY
    text = (
        f"[This really is {person}](match.probe), yet the likeness is only "
        f"{likeness(sample, person, photo)}. A client who is turned away is "
        "[a false reject](match.verdict), the second kind of error.\n"
        f"A threshold low enough for this photo lets in the last impostor, at "
        f"{likeness(sample, *_LOOKALIKE)}. No threshold gets both right, so a system is judged by "
        "counting its errors on many photos."
    )
    return Slide("A false reject", text, claim(sample, person, photo))


def _training_photo(sample: Study) -> str:
    return sample.split.training(OWNER)[0].path


def _which_photos(sample: Study) -> Slide:
    text = (
        f"Which photos should we count errors on? The system learned {OWNER} from "
        f"{len(sample.split.training(OWNER))} training photos. They are at hand, so let "
        "[one of them](learn.images) make the claim."
    )
    choices = "Like any other photo", "Perfectly"
    scene = Scene(sample, Selection("Learn", OWNER, _training_photo(sample)))
    return Slide("An easy exam", text, scene, Question("How well will it match?", choices, 1))


def _three_sets(sample: Study) -> Slide:
    photo, split = _training_photo(sample), sample.split
    cost = explain(sample, OWNER, photo).distances.min()
    roles = [split.role_of(own.path) for own in sample.people[OWNER]]
    text = (
        f"It meets [itself](match.reference), at a distance of {cost:.0f}, which proves nothing. "
        f"So [{OWNER}'s photos](match.photos) are kept in three sets.\n"
        f"Training, {roles.count('train')} photos: the system learns from these.\n"
        f"Evaluation, {roles.count('eval')}: these set the threshold and guide our choices, "
        "so they come to flatter us too.\n"
        f"Test, {roles.count('test')}: these are opened once, at the end.\n"
        "Next: what is compared at each dot?"
    )
    return Slide("Three sets of photos", text, claim(sample, OWNER, photo))


LESSON = Lesson(
    "Is it really them?",
    (_a_claim, _lookalike, _false_accept, _false_reject, _which_photos, _three_sets),
)
