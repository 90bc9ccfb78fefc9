"""The editors of the split, which all runs share."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QWidget

from egm_studio.errors import InputError
from egm_studio.evaluation.protocols.conditions import Condition
from egm_studio.evaluation.protocols.people import column_values, varied_columns
from egm_studio.evaluation.protocols.registry import PROTOCOLS
from egm_studio.gui.shell.state import State
from egm_studio.gui.widgets.editors import Ticks, chooser, number, offer, show_value, switch
from egm_studio.study.choices.plan import MOST_REPEATS

if TYPE_CHECKING:
    from egm_studio.study.study import Study

_BY = "by "  # Begins the key of a column among the protocols.
_MOST_VALUES = 100


class SplitEditors:
    def __init__(self, state: State) -> None:
        self._state = state
        self._condition: Condition | None = None
        self.protocol = chooser({}, self._choose_protocol)
        self.train_on = Ticks(partial(self._tick, "train_on", "test_on"))
        self.test_on = Ticks(partial(self._tick, "test_on", "train_on"))
        self.balance = chooser({}, partial(self._plan, "balance"))
        self.seed = number(0, 999_999_999, True, partial(self._plan, "seed"))
        self.repeats = number(1, MOST_REPEATS, True, partial(self._plan, "repeats"))
        self.sample_impostors = switch(partial(self._plan, "sample_impostors"))

    def rows(self) -> Iterator[tuple[str, str, Any, str]]:
        """Each editor's name, its label, itself and its tooltip."""
        for name, label, tip in (
            ("protocol", "Protocol", "Who trains, evaluates and tests: by a protocol, or by a "
             "column of the photos. Automatic takes the data's own roles, or what fits."),
            ("train_on", "Train on", "The values whose photos train, and set the threshold."),
            ("test_on", "Test on", "The values whose photos test."),
            ("balance", "Balance by", "Give each role the same mix of this column's values."),
            ("seed", "Seed", "Draws the split, and all else that is random."),
            ("repeats", "Repeats", "Average the results over so many splits."),
            ("sample_impostors", "Sample as impostors",
             "Borrow the sample's people as impostors, if the data has too few of its own."),
        ):  # fmt: skip
            yield name, label, getattr(self, name), tip

    def show(self, study: "Study | None", form: QFormLayout) -> None:
        photos = study.data.catalogue.photos if study else ()
        columns = varied_columns(photos, _MOST_VALUES)
        self._condition = None
        by, balance = (study.plan.split_by, study.plan.balance) if study else ("", "")
        if study and by:
            try:
                self._condition = Condition.of(photos, by, study.plan.train_on, study.plan.test_on)
            except InputError:  # The views say why.
                pass
            else:
                by, values = self._condition.key, column_values(photos, self._condition.key)
                self.train_on.show_values(values, self._condition.train)
                self.test_on.show_values(values, self._condition.test)
        protocols = {"": "Automatic"} | {name: one.title for name, one in PROTOCOLS.items()}
        offer(self.protocol, protocols | {_BY + c: f"Split by {c}" for c in (*columns, by) if c})
        for row, one in enumerate(PROTOCOLS.values(), 1):
            self.protocol.setItemData(row, one.description, Qt.ItemDataRole.ToolTipRole)
        offer(self.balance, {"": "Nothing"} | {key: key for key in (*columns, balance) if key})
        shown: dict[QWidget, object] = dict.fromkeys((self.train_on, self.test_on), self._condition)
        for editor, is_shown in (shown | {self.balance: columns or balance}).items():
            form.setRowVisible(editor, bool(is_shown))
        if study:
            show_value(self.protocol, _BY + by if by else study.plan.protocol or "")
            for name in ("balance", "seed", "repeats", "sample_impostors"):
                show_value(getattr(self, name), getattr(study.plan, name))

    def _choose_protocol(self, name: str) -> None:
        if name.startswith(_BY):
            self._state.change_plan(f"Split {name}", split_by=name.removeprefix(_BY))
        else:
            self._plan("protocol", name or None)

    def _tick(self, side: str, other: str, value: str) -> None:
        """A value moves from one side to the other. Moving a side's last value swaps them."""
        assert self._condition
        now = {"train_on": self._condition.train, "test_on": self._condition.test}
        ours, theirs = now[side], now[other]
        if (value,) in (ours, theirs):
            ours, theirs = theirs, ours
        elif value in ours:
            ours = tuple(one for one in ours if one != value)
        else:
            ours, theirs = (*ours, value), tuple(one for one in theirs if one != value)
        self._state.change_plan("Change the split", **{side: ours, other: theirs})

    def _plan(self, name: str, value: Any) -> None:
        self._state.change_plan(f"Set {name.replace('_', ' ')}", **{name: value})
