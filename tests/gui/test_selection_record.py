from pathlib import Path

from egm_studio.gui.shell.state import Selection, from_record, to_record


def test_a_probe_is_kept_without_naming_the_home_folder():
    selection = Selection("Match", "ann", Path.home() / "Pictures" / "me.jpg")
    assert to_record(selection)["probe"] == "~/Pictures/me.jpg"
    assert from_record(to_record(selection), 1) == selection
