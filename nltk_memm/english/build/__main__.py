"""Rebuild the English models from public files: python -m nltk_memm.english.build --help"""

from functools import partial
from pathlib import Path

import click

from ...storage.ready_made import READY_MADE
from ...tag.chunker import MEMMChunker
from ...tag.tagger import MEMMTagger
from . import entities, tagger, ud

_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.argument("folders", type=_FOLDER, nargs=-1, required=True)
@click.option("--only", type=click.Choice(list(READY_MADE)), help="Build just this model.")
@click.option("-o", "--output", type=_FOLDER, help="A folder to use in place of the package's.")
def main(folders: tuple[Path, ...], only: str | None, output: Path | None) -> None:
    """Train the English models on the public files that lie anywhere within FOLDERS.

    docs/english-entities.md lists the files.
    """
    for name in [only] if only else READY_MADE:
        path = READY_MADE[name]
        _train(name, partial(_find, folders)).save((output or path.parent) / path.name)


def _train(name: str, find: entities.Find) -> MEMMTagger | MEMMChunker:
    gum, wordnet = find("en_gum-*.conllu*"), find("wordnet/data.noun")[0].parent
    if name == "english-entities":
        return entities.train(find, gum, wordnet)
    ewt = find("en_ewt-ud-train.conllu*")[0]
    if name == "english-ud":
        return ud.train(ewt, gum, wordnet)
    return tagger.train(tagger.read_treebanks(ewt, gum), wordnet)


def _find(folders: tuple[Path, ...], pattern: str) -> list[Path]:
    """The matches in the first folder that has any, in order."""
    for folder in folders:
        if paths := sorted(folder.rglob(pattern)):
            return paths
    raise click.UsageError(f"no folder holds {pattern}")


if __name__ == "__main__":
    main()
