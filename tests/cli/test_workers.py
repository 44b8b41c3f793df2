"""Workers end with their command, however it ends."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="it has no such signals")

JOB = """
import os, time
def job(seconds):
    if seconds:
        os.write(1, b"working\\n")
        time.sleep(seconds)
"""
TAG = """
from nltk_memm.processes import in_forks
if __name__ == "__main__":
    list(in_forks(job, [0, 600, 600], 2))
"""
EXPERIMENT = """
from joblib import Parallel, delayed
from nltk_memm import cli, experiments
experiments.bow = lambda jobs, splits: Parallel(jobs)(map(delayed(job), [600, 600]))
cli.main(["experiment", "bow", "--jobs", "2"])
"""


@pytest.mark.parametrize("code", [TAG, EXPERIMENT], ids=["tag", "experiment"])
def test_workers_end_with_their_command(code, tmp_path):
    (script := tmp_path / "command.py").write_text(JOB + code)
    options = {"stdout": subprocess.PIPE, "start_new_session": True}
    commands = {
        ending: subprocess.Popen([sys.executable, script], **options)
        for ending in (signal.SIGTERM, signal.SIGKILL)
    }
    try:
        for ending, command in commands.items():
            assert command.stdout.readline() == b"working\n"
            command.send_signal(ending)
            command.communicate(timeout=60)  # the pipe stays open while any worker lives
    finally:
        for command in commands.values():
            with suppress(ProcessLookupError):
                os.killpg(command.pid, signal.SIGKILL)
