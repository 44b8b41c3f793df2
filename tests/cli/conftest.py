import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

from nltk_memm.cli import main


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in this process, in an empty folder. Give its output, or its one error."""
    monkeypatch.chdir(tmp_path)

    def cli(command, input=None, fails=False):
        result = CliRunner().invoke(main, shlex.split(command), input, catch_exceptions=False)
        assert bool(result.exit_code) == fails, result.output
        if fails:
            assert not result.stdout
            (error,) = result.stderr.strip().splitlines()
            return error
        return result.stdout

    return cli


@pytest.fixture
def python(tmp_path):
    """Run Python in a process of its own, in the same folder."""

    def python(*args, **options):
        command = [sys.executable, *map(str, args)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=300, **options)

    return python
