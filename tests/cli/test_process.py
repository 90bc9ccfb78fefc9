"""What shows only in a process of its own."""

import os
import signal
import subprocess
import sys

import pytest


def test_help_imports_nothing_heavy():
    script = (
        "import sys; from egm_studio.cli import main\n"
        "for command in ([], ['window'], ['inspect'], ['learn'], ['evaluate'], ['verify']):\n"
        "    assert main([*command, '--help']) == 0\n"
        "assert not {'numpy', 'numba', 'pydantic', 'PySide6', 'rich'} & set(sys.modules)\n"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.count("Examples:") == 6, done.stderr


@pytest.mark.skipif(sys.platform == "win32", reason="Needs a pseudo-terminal")
def test_a_terminal_shows_progress_and_ctrl_c_ends_the_work(tmp_path):
    terminal, stderr = os.openpty()
    command = [sys.executable, "-m", "egm_studio", "evaluate", "--repeats=50", "--out=out"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, env=environment) as job:
        os.close(stderr)
        shown = b""
        try:
            while b"%" not in shown:
                shown += os.read(terminal, 4096)
            job.send_signal(signal.SIGINT)
            while b"Interrupted." not in shown:
                shown += os.read(terminal, 4096)
            assert (job.wait(60), job.stdout.read()) == (130, b"")
        finally:
            job.kill()
            os.close(terminal)
    assert b"Traceback" not in shown and not (tmp_path / "out").exists()
