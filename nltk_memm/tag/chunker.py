"""`MEMMChunker`: phrases and named entities, found by tagging.

Inside, a token's tag says whether it Begins, is Inside or Ends a chunk, is a Single-token chunk,
or is Outside all. These states are learnt better than the IOB tags that users see.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, TypeVar

from nltk.chunk import ChunkParserI, ChunkScore
from nltk.tree import Tree

from ..checks import brief
from ..storage import modelfile
from ..storage.files import FilePath
from .constraints import Constraints, Masks
from .features.builtin import ExtraFeatures
from .features.detector import Detector
from .sentences import Tagged, Tokens, as_list
from .tagger import MEMMTagger

Self = TypeVar("Self", bound="MEMMChunker")


class MEMMChunker(ChunkParserI):
    """A chunk parser over (word, POS) tokens. Make one with `train` or `load`.

    >>> tree = Tree("S", [Tree("NP", [("the", "DT"), ("dog", "NN")]), ("barks", "VBZ")])
    >>> print(MEMMChunker.train([tree], trace=0).parse(tree.leaves()))
    (S (NP the/DT dog/NN) barks/VBZ)
    """

    def __init__(self, tagger: MEMMTagger) -> None:
        self.tagger = tagger
        labels = tagger.classifier().labels()
        states = [*labels, Constraints.BOUNDARY]
        invalid = [pair for pair in product(states, states) if not _may_follow(*pair)]
        self._valid = Masks(Constraints(forbidden=invalid), labels)
        self._iob = {
            s: {"S": "B", "E": "I"}.get(s[0], s[0]) + s[1:] * (s[1:] != "-") for s in labels
        }

    @classmethod
    def train(
        cls: type[Self],
        chunk_trees: Iterable[Tree],
        feature_detector: Detector | None = None,
        **options: Any,
    ) -> Self:
        """Train on trees whose subtrees are chunks. The options are those of `MEMMTagger.train`."""
        trees = as_list(chunk_trees, "a list of chunk trees")
        if isinstance(chunk_trees, Tree):
            raise TypeError("expected a list of chunk trees, got one tree")
        sentences = [list(_with_states(tree, number)) for number, tree in enumerate(trees)]
        kinds = sorted(
            {state[2:] for sentence in sentences for _, state in sentence if state != "O"}
        )
        states = ["O", *(f"{place}-{kind}" for kind in kinds for place in "BIES")]
        return cls(MEMMTagger.train(sentences, feature_detector, labels=states, **options))

    def parse(self, tokens: Tokens) -> Tree:
        """A tree with the tokens as leaves, and a subtree for each chunk."""
        return _tree(self.tagger.tag(tokens, self._valid))

    def parse_sents(self, sents: Iterable[Tokens]) -> list[Tree]:
        """`parse` for each sentence, but faster."""
        return list(map(_tree, self.tagger.tag_sents(sents, self._valid)))

    def parse_one(self, sent: Tokens) -> Tree:
        """The same as `parse`."""
        return self.parse(sent)

    def parse_all(self, sent: Tokens) -> list[Tree]:
        """The one parse, in a list."""
        return [self.parse(sent)]

    def iob_sents(self, sents: Iterable[Tokens]) -> list[list[tuple[Any, ...]]]:
        """The chunks of each sentence as (word, POS, IOB tag) triples. Each chunk starts with B."""
        iob = self._iob
        return [
            [
                (*token, iob[s]) if isinstance(token, tuple) else (token, iob[s])
                for token, s in tagged
            ]
            for tagged in self.tagger.tag_sents(sents, self._valid)
        ]

    def accuracy(self, gold: Iterable[Tree]) -> ChunkScore:
        """Precision, recall and F-measure against the chunk trees in `gold`."""
        trees, score = as_list(gold, "a list of chunk trees"), ChunkScore()
        sentences = ([token for token, _ in _with_states(t, n)] for n, t in enumerate(trees))
        for tree, guess in zip(trees, self.parse_sents(sentences)):
            score.score(tree, guess)
        return score

    def save(self, path: FilePath) -> None:
        """Write a model file. If that fails, an older file at `path` stays whole."""
        modelfile.write(path, self.tagger.to_state() | {"kind": "chunker"})

    @classmethod
    def load(
        cls: type[Self],
        path: FilePath,
        feature_detector: Detector | None = None,
        *,
        extra_features: ExtraFeatures | None = None,
    ) -> Self:
        """Read a model file. A function that the chunker was trained with must be given again."""
        tagger = MEMMTagger.from_state(
            modelfile.read(path, "chunker"), path, feature_detector, extra_features
        )
        with modelfile.checking(path):
            return cls(tagger)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_valid", "_iob")}

    def __setstate__(self, pickled: dict[str, Any]) -> None:
        self.__dict__.update(pickled)
        MEMMChunker.__init__(self, self.tagger)

    def __repr__(self) -> str:
        return f"<MEMMChunker: {len(self.tagger.classifier().labels()) // 4} chunk types>"


def _may_follow(state: str, later: str) -> bool:
    if state[0] in "BI":
        return later[0] in "IE" and later[1:] == state[1:]
    return later[0] not in "IE"


def _with_states(tree: Any, number: int) -> Iterator[tuple[Any, str]]:
    if not isinstance(tree, Tree):
        hint = "nltk.conlltags2tree makes one from IOB tags"
        raise TypeError(f"sentence {number}: expected a chunk tree, got {brief(tree)}; {hint}")
    for child in tree:
        if not isinstance(child, Tree):
            yield child, "O"
        elif not isinstance(child.label(), str):
            raise TypeError(
                f"sentence {number}: a chunk's label is {brief(child.label())}, not a string"
            )
        elif any(isinstance(token, Tree) for token in child):
            raise ValueError(f"sentence {number}: a {child.label()} chunk has another inside it")
        else:
            places = "S" if len(child) == 1 else "B" + "I" * (len(child) - 2) + "E"
            yield from ((token, f"{place}-{child.label()}") for token, place in zip(child, places))


def _tree(tagged: Tagged) -> Tree:
    children: list[Any] = []
    for token, state in tagged:
        if state[0] in "IE":
            children[-1].append(token)
        else:
            children.append(token if state == "O" else Tree(state[2:], [token]))
    return Tree("S", children)
