"""A short run of the monkey, whose own docstring has the command for a long one."""

from tests.gui.monkey import run_monkey


def test_random_use_leaves_no_exception_stale_result_or_leak(qapp, tmp_path):
    monkey = run_monkey(seed=0, actions=42, folder=tmp_path, patience=0.1, stay=3)
    assert not monkey.faults, "\n\n".join(monkey.faults.values())
    assert monkey.compared > 0
    assert len(monkey.visits) >= 8
