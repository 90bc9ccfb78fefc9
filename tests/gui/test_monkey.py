"""A short run of the monkey, whose own docstring has the command for a long one."""

from tests.gui.monkey import run_monkey


def test_random_use_leaves_no_exception_stale_result_or_leak(qapp, tmp_path):
    assert run_monkey(seed=0, actions=150, folder=tmp_path, patience=20) > 0
