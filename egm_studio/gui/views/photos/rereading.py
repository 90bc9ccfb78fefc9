"""Reading the open study's photos in another way, as a step that can be undone."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from egm_studio.gui.shell.state import State

if TYPE_CHECKING:
    from egm_studio.study.study import Study


def read_again(state: State, label: str, **changes: Any) -> None:
    """`changes` are to fields of the data's `Source`. If they fail, the study stays as it is."""
    before = state.study
    assert before

    def read() -> Study:
        from egm_studio.analysis.rereading import listed_again

        return replace(before, data=listed_again(before.data, **changes))

    def adopt(read: Study) -> None:
        assert state.study
        study = replace(state.study, data=read.data)
        # A protocol would take the place of the split file's roles.
        state.change(label, study.but(protocol=None, repeats=1) if changes.get("split") else study)

    state.load(read, adopt)
