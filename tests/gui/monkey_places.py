"""Where the monkey goes in turn, as chance alone would seldom lead there, and how it is counted."""

from functools import partial

from PySide6.QtWidgets import QApplication, QDialog

from egm_studio.gui.lessons.scripts.course import LESSONS
from egm_studio.study.classroom import is_classroom
from tests.gui.actions import action_named

_PLOTS = "CMC", "Confusion"
_FIRST_RUNS = 4


def routes(window, moves, random, settle):
    """For each place, a function that leads there. All are ways that the window itself offers."""
    views, editors = window.views, window.method.editors

    def turn(view):
        window.state.select(view=view)

    def diagnose(page):
        turn("Diagnose")
        views["Diagnose"].show_page(page)
        if page == "remedies" and random.random() < 0.5:
            choose("Try remedies")

    def choose(*entries):
        action_named(window, random.choice(entries)).trigger()

    def add_run():
        turn("Evaluate")
        choose("Duplicate run")
        editors["preset"].setCurrentIndex(random.randrange(editors["preset"].count()))

    def split_by_condition():
        turn(random.choice(("Evaluate", "Where nodes land", "Learn")))
        if (row := editors["protocol"].findData("by glasses")) >= 0:
            editors["protocol"].setCurrentIndex(row)

    def act_out(view):
        turn(view)
        settle()
        if view == "Learn" and random.random() < 0.5:
            views[view].slow_motion.trigger()
        views[view].player.go(random.randint(0, views[view].player.slider.maximum()))
        views[view].player.play()

    def export():
        turn(random.choice([view for view in views if view != "Classroom"]))
        settle()
        choose("This view's figure…")

    def enrol():
        turn("Classroom")
        for person in random.sample(sorted(moves.small_set.glob("*/")), 3):
            views["Classroom"].roster.added.emit(sorted(person.iterdir())[:3], [])
        views["Classroom"].question.given.emit([moves.any_photo()])

    def attend():
        lesson = random.choice(LESSONS)
        window.parts["help"].start(lesson, random.randrange(len(lesson.steps)))

    return {
        **{view: partial(turn, view) for view in views if view != "Diagnose"},
        **{f"Diagnose: {page}": partial(diagnose, page) for page in views["Diagnose"].pages},
        "Learn, acted out": partial(act_out, "Learn"),
        "Match, acted out": partial(act_out, "Match"),
        "Identification": partial(choose, *_PLOTS),
        "Added runs": add_run,
        "Split by condition": split_by_condition,
        "A class": enrol,
        "Lesson": attend,
        "Reader": partial(choose, "Glossary", "Manual"),
        "NamingDialog": partial(choose, "Change names…"),
        "FigureDialog": export,
    }


def front_dialog():
    dialogs = [one for one in QApplication.topLevelWidgets() if isinstance(one, QDialog)]
    return QApplication.activeModalWidget() or next(filter(QDialog.isVisible, dialogs), None)


def whereabouts(window):
    """The places that an action counts for: read from the window, and not from the route."""
    if dialog := front_dialog():
        return [type(dialog).__name__]
    name, study = window.state.selection.view, window.state.study
    view = window.views[name]
    player = getattr(view, "player", None)
    facts = {
        f"Diagnose: {view.page.kind}" if name == "Diagnose" else name: True,
        f"{name}, acted out": player and 0 < player.position < player.slider.maximum(),
        "Identification": name == "Evaluate" and view.ranks.isVisible(),
        "Added runs": study and len(study.runs) > _FIRST_RUNS,
        "Split by condition": study and study.plan.split_by,
        "A class": name == "Classroom" and is_classroom(study),
        "Lesson": window.parts["help"].lesson,
    }
    return [place for place, holds in facts.items() if holds]
