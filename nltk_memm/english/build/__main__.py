"""Rebuild the English models from public files: python -m nltk_memm.english.build --help"""

from itertools import chain
from pathlib import Path

import click

from ...storage.ready_made import READY_MADE
from .conventions import read_treebank
from .tagger import open_part, train


@click.command()
@click.argument("wordnet", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("ewt", type=click.Path(exists=True))
@click.argument("gum", type=click.Path(exists=True), nargs=-1, required=True)
@click.option("-o", "--output", type=click.Path(), default=READY_MADE["english"])
def main(wordnet: Path, ewt: str, gum: tuple[str, ...], output: str) -> None:
    """Train on the folder of WordNet 3.0, EWT's train part, and all of GUM's CoNLL-U files."""
    open_gum = open_part(chain.from_iterable(map(read_treebank, gum)))
    train([*read_treebank(ewt), *open_gum], wordnet).save(output)


if __name__ == "__main__":
    main()
