"""How the monkey tells a stale result, and memory that grows."""

import gc
import mmap
from collections import Counter
from dataclasses import fields, is_dataclass, replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QLabel, QWidget

from egm_studio.gui.canvas.panel_view import PanelView
from egm_studio.gui.views.diagnose.remedies import RemediesPage
from egm_studio.gui.views.view import View
from egm_studio.gui.widgets.readout import Readout
from egm_studio.study.study import Study

_UNFINISHED = "Cancelled before every run had finished"
_DIMMED = "dimmed"
_MOST_STUDIES = 25  # Each view may keep the last that it showed, and so may a few of their parts.
_SPARE_OBJECTS = 100  # Menus of recent files fill up, and Qt makes some helpers on first use.


def on_screen(window):
    """The panel or the text of each widget in the visible views."""
    shown = {}
    if window.findChild(RemediesPage).isVisible():  # They are tried only when asked for.
        return shown
    for view in filter(QWidget.isVisible, window.findChildren(View)):
        for widget in view.findChildren(QWidget):
            if widget.isVisible() and isinstance(widget, PanelView | QLabel | Readout):
                where = view.name, type(widget).__name__, id(widget)
                shown[where] = _content(widget)
    return shown


def _content(widget):
    if not isinstance(widget, PanelView):
        return widget.text()
    return _DIMMED if widget.panel and widget.outdated else widget.panel or widget.message


def forget_results(state):
    """Have the window compute everything again, from the photos and the plan alone."""
    state.study.results.clear()
    state.study = replace(state.study, _face_sets={})
    state.refresh()


def differences(shown, fresh, was_cancelled):
    """After Cancel, a panel may be dimmed and a text may differ, or the view may say so."""
    places = shown.keys() | fresh.keys()
    if was_cancelled:
        owning_up = {view for (view, *_), text in shown.items() if _UNFINISHED in str(text)}
        places = [p for p in shown if is_dataclass(shown[p]) and p[0] not in owning_up]
    return [
        f"Stale in {place[:2]}: {difference}"
        for place in places
        if (difference := _difference(shown.get(place), fresh.get(place)))
    ]


def _difference(old, new):
    parts = None
    if is_dataclass(old) and type(old) is type(new):
        parts = [(f.name, getattr(old, f.name), getattr(new, f.name)) for f in fields(old)]
    elif isinstance(old, list | tuple) and type(old) is type(new) and len(old) == len(new):
        parts = [(place, *pair) for place, pair in enumerate(zip(old, new, strict=True))]
    elif isinstance(old, list | tuple) and type(old) is type(new):
        return f"{_kinds(old)} should be {_kinds(new)}"
    if parts is not None:
        return next((f"{name}: {d}" for name, *pair in parts if (d := _difference(*pair))), "")
    if _is_real(old) and _is_real(new) and np.shape(old) == np.shape(new):
        apart = ~np.isclose(old, new, rtol=1e-4, atol=1e-6, equal_nan=True)
        same, old, new = not apart.any(), np.asarray(old)[apart], np.asarray(new)[apart]
    elif isinstance(old, np.ndarray):
        if old.shape != np.shape(new):
            return f"the shape {old.shape} should be {np.shape(new)}"
        same = np.array_equal(old, new)
    else:
        same = repr(old) == repr(new)
    return "" if same else f"{old!r:.300} should be {new!r:.300}"


def _kinds(items):
    return [type(item).__name__ for item in items]


def _is_real(value):
    return isinstance(value, np.ndarray | float) and np.asarray(value).dtype.kind == "f"


class Census:
    """Counts what is alive just after a set was opened, when nothing of earlier ones is needed.

    Images and results hang from studies or from caches with budgets, and all else from Qt objects.
    """

    def __init__(self):
        self._objects = None
        self._others = _studies()  # Of whatever ran earlier in this process.

    def growth(self, window):
        studies, objects = _studies() - self._others, _objects(window)
        self._objects = self._objects or objects
        faults = [f"{studies} studies are alive"] if studies > _MOST_STUDIES else []
        if (new := objects - self._objects).total() > _SPARE_OBJECTS:
            faults.append(f"The window has gained {new}")
        return faults


def resident_megabytes():
    """Only Linux tells."""
    pages = Path("/proc/self/statm")
    return int(pages.read_text().split()[1]) * mmap.PAGESIZE // 10**6 if pages.exists() else None


def _objects(window):
    """Apart from the insides of canvases, which are made when each is first drawn on."""
    inside = {part for one in window.findChildren(PanelView) for part in one.findChildren(QObject)}
    return Counter(one.metaObject().className() for one in {*window.findChildren(QObject)} - inside)


def _studies():
    gc.unfreeze()
    gc.collect()
    # Unlike `gc.get_objects`, this does not touch a tuple that a worker is still filling.
    count = sum(type(one) is Study for one in gc.get_referrers(Study))
    gc.freeze()
    return count
