"""`nltk-memm run`: somebody's script, with NLTK patched and all else as Python would have it."""

import builtins
import os
import sys
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

import click

from ..patch import patch_nltk

_STARTUP = Path(__file__).with_name("startup")


class Script(BaseException):
    """Carries a script out of click, which would otherwise catch some of its exceptions."""

    def __init__(self, argv: list[str], patches: dict[str, bool]) -> None:
        self.argv, self.code, self.patches = argv, Path(argv[0]).read_bytes(), patches

    def execute(self) -> None:
        """Become the script, for good: threads and exit handlers may outlive its last line."""
        patch_nltk(**self.patches)
        _patch_children(self.patches)
        path = os.path.join(os.getcwd(), self.argv[0])
        sys.argv[:] = self.argv
        if not sys.flags.safe_path:
            sys.path[0] = os.path.dirname(os.path.realpath(path))
        module = sys.modules["__main__"] = ModuleType("__main__")
        loader = SourceFileLoader("__main__", path)
        vars(module).update(__file__=path, __loader__=loader, __builtins__=builtins)
        try:
            exec(compile(self.code, path, "exec", dont_inherit=True), vars(module))
        except Exception as error:
            theirs = error.__traceback__ and error.__traceback__.tb_next
            sys.excepthook(type(error), error.with_traceback(theirs), theirs)
            sys.exit(1)


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--pos-tag", is_flag=True, help="Also replace nltk.pos_tag with the English model.")
@click.option("--english", is_flag=True, help="Also replace pos_tag, the tokenisers and ne_chunk.")
@click.argument("script", type=click.Path())
@click.argument("args", nargs=-1, type=click.UNPROCESSED)
def run(script: str, args: tuple[str, ...], **patches: bool) -> None:
    """Run a script with this classifier in place of NLTK's.

    This is `python SCRIPT ARGS`, except that every spelling of nltk.MaxentClassifier leads to
    this package's.
    """
    raise Script([script, *args], patches)


def _patch_children(patches: dict[str, bool]) -> None:
    """Have each Python process that starts from now on run our sitecustomize.py first."""
    folders = str(_STARTUP), os.environ.get("PYTHONPATH")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, folders))
    os.environ["NLTK_MEMM_PATCHES"] = " ".join(name for name in patches if patches[name])
