"""The `nltk-memm` command."""

import sys
from typing import Any

import click

from ..linear import all_or_nothing
from ..storage import NeedsSetting
from . import classify, compile, demo, evaluate, experiment, inspect, run, tag, train


def _option(setting: str) -> str:
    """A setting such as "tag_column xpos" as the user would type it."""
    name, space, value = setting.partition(" ")
    return f"--{name.replace('_', '-')}{space}{value}"


class _Commands(click.Group):
    def main(self, *args: Any, **options: Any) -> Any:
        options["windows_expand_args"] = sys.argv[1:2] != ["run"]  # Python expands no wildcards
        try:
            return super().main(*args, **options)
        except run.Script as found:
            script = found
        script.execute()

    def invoke(self, context: click.Context) -> Any:
        """Report bad input in one line."""
        try:
            with all_or_nothing():  # half a model must not replace a whole one
                return super().invoke(context)
        except BrokenPipeError:
            raise  # click then ends quietly
        except (LookupError, OSError, TypeError, ValueError) as error:
            message = str(error)
            if isinstance(error, NeedsSetting):
                message = error.worded(_option)
            elif isinstance(error, OSError) and error.filename:
                message = f"{error.filename}: {error.strerror}"
            lines = (line.strip() for line in message.splitlines())
            raise click.ClickException(" ".join(x for x in lines if x.strip("*"))) from error

    def list_commands(self, context: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Commands,
    commands=[
        demo.demo,
        train.train,
        tag.tag,
        classify.classify,
        evaluate.evaluate,
        inspect.inspect,
        run.run,
        experiment.experiment,
        compile.compile_kernels,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="nltk-memm")
def main() -> None:
    """A fast MaxEnt classifier and MEMM tagger for NLTK."""
