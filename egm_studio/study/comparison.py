"""What a reader must know before setting a study's runs side by side."""

from egm_studio.study.choices.runs import Run
from egm_studio.study.study import Study
from egm_studio.wording import counted

CHANGED_AFTER_TEST = (
    "This study was changed after test results were seen, so its test errors may be too low."
)


def shares_split(study: Study, run: Run) -> bool:
    """Whether a run may share the study's charts. Other eyes leave the split as it is."""
    plans = (run.plan or study.plan, study.plan)
    own, common = (plan.but(corrections=plan.corrections.but(eyes={})) for plan in plans)
    return own == common


def charted_runs(study: Study) -> list[Run]:
    """The shown runs of the study's split, which is the one that a chart's title names."""
    return [run for run in study.shown_runs if shares_split(study, run)]


def caveats(study: Study) -> list[str]:
    """Sentences that a reader of the study's error rates should see."""
    found = [study.splitting.note] if study.splitting.note else []
    if study.plan.repeats > 1 and not study.splitting.protocol:
        found.append("This split is fixed, so it is not repeated. Choose a protocol to draw more.")
    if faceless := len(study.without_face):
        images = counted(faceless, "photo")
        found.append(f"No face was found in {images}: such claims count as rejected.")
    if crowded := len(study.unpicked):
        found.append(f"Left out until a face is picked in Photos: {counted(crowded, 'photo')}.")
    if apart := [run.label for run in study.shown_runs if not shares_split(study, run)]:
        found.append(f"Measured on other claims, so kept off the charts: {', '.join(apart)}.")
    return found


def guided_test_note(study: Study) -> str:
    """Says so if images that guided a choice are among the test images of further splits."""
    has_edits = any(run.edits.summary() for run in study.shown_runs)
    if not (study.splitting.retested and (study.ledger.has_guided or has_edits)):
        return ""
    return (
        f"The further splits test on {study.splitting.retested:,} photos that train or evaluate "
        "in the first, and so could guide your choices. Only the first split's test is unseen."
    )
