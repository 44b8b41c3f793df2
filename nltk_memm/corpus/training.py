"""Files' sentences as a training text, and the model that suits its tags."""

import reprlib
from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..tag.chunker import MEMMChunker
from ..tag.columns import Columns
from ..tag.sentences import Tagged
from ..tag.spans import mark_spans, scheme_of, strays
from ..tag.tagger import MEMMTagger
from .annotator import Annotator
from .formats import Sentence
from .layout import Layout
from .settings import FIELDS


class TrainingText:
    """Tagged sentences that have been read and checked.

    :param plain_tags: take the tags as they are, even if they seem to mark entities.
    """

    def __init__(self, sentences: Iterable[Sentence], plain_tags: bool = False) -> None:
        self.sentences: list[Tagged] = []
        self.layouts: list[Layout] = []
        self.counts: Counter[Any] = Counter()  # of the tags
        firsts: dict[Any, Sentence] = {}  # where each plain tag is first found, for errors
        for sentence in sentences:
            if not (tagged := sentence.tagged()):
                continue
            self.sentences.append(tagged)
            tags = [tag for _, tag in tagged]
            if not self.layouts or self.layouts[-1] is not sentence.layout:
                self.layouts.append(sentence.layout)
            n_before = len(self.counts)
            self.counts.update(tags)
            if len(self.counts) > n_before:
                firsts |= {t: sentence for t in tags if isinstance(t, str) and t not in firsts}
        del self.counts[None]
        if not self.counts:
            raise ValueError("there are no tagged tokens to train on")
        self.columns = self.layouts[0].columns.names
        self.n_unlabelled = sum(map(len, self.sentences)) - self.counts.total()
        self.marks_spans = not plain_tags and mark_spans(self.counts)
        if self.marks_spans:
            slips = strays(self.counts)
            for tag, sentence in firsts.items():
                if tag in slips:
                    raise self._stray(tag, sentence)
            self.marks_spans = bool(scheme_of([[t for _, t in s] for s in self.sentences]))

    def train(self, initial: Annotator | None = None, **options: Any) -> Annotator:
        """A chunker if the tags mark spans, which gives no invalid sequence; or else a tagger."""
        chosen = self.layouts[0].columns.chosen
        if initial is None and len(self.counts) == 1:
            (tag,) = self.counts
            raise ValueError(f"every token has the tag {tag!r}, so there is nothing to learn")
        is_chunker = self.marks_spans
        if initial is None and is_chunker and self.n_unlabelled and not {"O", "o"} & {*self.counts}:
            raise ValueError("no token has the tag O, and _ is unlabelled; write O outside chunks")
        if initial is not None:
            is_chunker = isinstance(initial.model, MEMMChunker)
            options["initial"], chosen = initial.model, initial.chosen
        # A header's own word for the tags need not be the one that the initial model knows.
        if self.columns and (initial is None or set(self.columns) <= set(FIELDS)):
            options["columns"] = self.columns
        train = MEMMChunker.train_tagged if is_chunker else MEMMTagger.train
        return Annotator(train(self.sentences, **options), chosen)

    def __str__(self) -> str:
        """What was read, and how."""
        sources: dict[str, list[str]] = {}
        for layout in self.layouts:
            sources.setdefault(str(layout), []).append(str(layout.source))
        lines = [
            f"Read {names[0] if len(names) == 1 else f'{len(names):,} files'} as {description}."
            for description, names in sources.items()
        ]
        n_tokens = sum(map(len, self.sentences))
        tokens = f"{n_tokens:,} tokens"
        if self.n_unlabelled:
            tokens += f" ({self.n_unlabelled:,} unlabelled)"
        n_tags = len(set(Columns(self.columns).labels(list(self.counts))))  # without the lemmas
        token, tag = self.sentences[0][0]
        first = "unlabelled" if tag is None else f"tagged {tag!r}"
        sizes = f"{len(self.sentences):,} sentences, {tokens}, {n_tags:,} tags"
        return "\n".join([*lines, f"{sizes}. The first token is {token!r}, {first}."])

    def _stray(self, tag: str, sentence: Sentence) -> ValueError:
        others = [other for other, _ in self.counts.most_common() if other != tag]
        some = " and ".join(map(reprlib.repr, others[:2]))
        cause = f"the tag {reprlib.repr(tag)} is not IOB like the others, such as {some}"
        return sentence.error(
            sentence.tags().index(tag), f"{cause}; if that is meant,", "plain_tags"
        )
