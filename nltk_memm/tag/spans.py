"""Chunks and entities as spans of tokens, and the tags that spell them: IOB and its relatives."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from functools import lru_cache
from itertools import chain
from operator import eq
from typing import Any, NamedTuple

from nltk.tree import Tree

from ..checks import brief

# The letters for a span's first, inner and last token, and for a span of one token. Where two
# schemes fit a text equally well, the earlier is taken.
LETTERS = {
    "IOB2": "BIIB",
    "IOB1": "IIII",  # and B where a span directly follows one of its own type
    "IOBES": "BIES",
    "BILOU": "BILU",
    "BMES": "BMES",
    "BMEWO": "BMEW",
    "IOE2": "IIEE",
}
_PATTERNS = {"{letter}-{label}", "{letter}_{label}", "{label}-{letter}", "{label}_{letter}"}
_CONTINUES, _LEAVES_OPEN = frozenset("IMEL"), frozenset("BIM")
_LETTER_FIRST = re.compile(r"(?P<letter>[BIMELSUW])((?P<joint>[-_])(?P<label>.*))?", re.I | re.S)
_LETTER_LAST = re.compile(r"(?P<label>.+)(?P<joint>[-_])(?P<letter>[BIMELSUW])", re.I)


class Span(NamedTuple):
    """The tokens `tokens[start:end]`, which are a chunk or an entity of the type `label`."""

    start: int
    end: int
    label: str


class Scheme(NamedTuple):
    """A way to spell spans as tags."""

    name: str = "IOB2"
    pattern: str = "{letter}-{label}"
    lower_case: bool = False  # of the letters

    def is_valid(self) -> bool:
        """Whether its tags can be read back."""
        return self.name in LETTERS and self.pattern in _PATTERNS

    def tag(self, letter: str, label: str = "") -> str:
        """The tag with this letter and, unless it is empty, this type."""
        letter = letter.lower() if self.lower_case else letter
        return self.pattern.format(letter=letter, label=label) if label else letter

    def tags(self, spans: Iterable[Span], n_tokens: int) -> list[str]:
        """A sentence's tags. Its spans must be in order."""
        tags, before = [self.tag("O")] * n_tokens, None
        for start, end, label in spans:
            first, inner, last, single = _four_tags(self, label)
            if end - start == 1:
                tags[start] = single
            else:
                tags[start:end] = [first, *[inner] * (end - start - 2), last]
            if self.name == "IOB1" and before == (start, label):
                tags[start] = self.tag("B", label)
            before = end, label
        return tags


@lru_cache(maxsize=1 << 12)
def _four_tags(scheme: Scheme, label: str) -> list[str]:
    return [scheme.tag(letter, label) for letter in LETTERS[scheme.name]]


class SpanTag(NamedTuple):
    """What a tag says: "B-PER" has the letter B and the label PER, and "O" only a letter."""

    letter: str
    label: str
    pattern: str


@lru_cache(maxsize=1 << 14)
def parse_tag(tag: Hashable) -> SpanTag | None:
    """What a tag says in any of the schemes, or None if it is in none."""
    if not isinstance(tag, str):
        return None
    if tag in ("O", "o"):
        return SpanTag("O", "", "")
    if match := _LETTER_FIRST.fullmatch(tag):
        pattern = "{letter}" + (match["joint"] or "-") + "{label}"
    elif match := _LETTER_LAST.fullmatch(tag):
        pattern = "{label}" + match["joint"] + "{letter}"
    else:
        return None
    return SpanTag(match["letter"].upper(), match["label"] or "", pattern)


def spans_of(tags: Iterable[Hashable]) -> list[Span]:
    """The spans that tags of any scheme spell. As in conlleval, a stray I- tag begins one.

    >>> spans_of(["B-PER", "I-PER", "O", "S-LOC"])
    [Span(start=0, end=2, label='PER'), Span(start=3, end=4, label='LOC')]
    """
    spans: list[Span] = []
    open_at = -1  # the index of the token that could continue the last span
    for index, tag in enumerate(tags):
        if tag == "O" or (parsed := parse_tag(tag)) is None or parsed.letter == "O":
            continue
        (letter, label, _), start = parsed, index
        if index == open_at and letter in _CONTINUES and label == spans[-1].label:
            start = spans.pop().start
        spans.append(Span(start, index + 1, label))
        if letter in _LEAVES_OPEN:
            open_at = index + 1
    return spans


def may_reach_back(tags: Sequence[Hashable], index: int) -> bool:
    """Whether this token's span may have begun at an unlabelled token before it."""
    parsed = parse_tag(tags[index])
    return index > 0 and tags[index - 1] is None and bool(parsed and parsed.letter in _CONTINUES)


def may_reach_on(tags: Sequence[Hashable], index: int) -> bool:
    """Whether this token's span may go on to an unlabelled token after it."""
    parsed = parse_tag(tags[index])
    is_last = index + 1 == len(tags)
    return (
        not is_last and tags[index + 1] is None and bool(parsed and parsed.letter in _LEAVES_OPEN)
    )


def mark_spans(tagset: Collection[Hashable]) -> bool:
    """Whether these distinct tags are meant to spell spans, though some may be `strays`."""
    parsed = [each for each in map(parse_tag, tagset) if each]
    letters = {each.letter for each in parsed}
    if not any(each.label for each in parsed):  # single letters may as well be POS tags
        return len(parsed) == len(tagset) > 1 and ("B" in letters or letters == {"I", "O"})
    firsts, inner = ({each.label for each in parsed if each.letter == x} for x in "BI")
    if "O" in letters and (firsts & inner) - {""}:
        return True
    begins = any(each.letter in "BI" and each.pattern.startswith("{letter}") for each in parsed)
    return (begins or "O" in letters) and 2 * len(parsed) >= len(tagset)


def strays(counts: Counter[Any]) -> set[Any]:
    """Among tags that `mark_spans`, the slips: in no scheme, untyped, or with a type recased."""
    label_counts: Counter[str] = Counter()
    for tag, count in counts.items():
        if (parsed := parse_tag(tag)) and parsed.label:
            label_counts[parsed.label] += count
    usual = {label.lower(): label for label, _ in reversed(label_counts.most_common())}
    labels = set(usual.values()) or {""}
    return {
        tag
        for tag in counts
        if (parsed := parse_tag(tag)) is None
        or (parsed.letter != "O" and parsed.label not in labels)
    }


def scheme_of(taggings: Sequence[Sequence[Hashable]]) -> Scheme | None:
    """The scheme that spells the most of these sentences' tags as they are, if they spell spans."""
    counts = Counter(chain.from_iterable(taggings))
    del counts[None]  # unlabelled
    if not mark_spans(counts) or strays(counts):
        return None
    commonest, parsed = next(
        (str(tag), parsed)
        for tag, _ in counts.most_common()
        if (parsed := parse_tag(tag)) and parsed.letter != "O"
    )
    lower_case = (
        commonest[0] if parsed.pattern.startswith("{letter}") else commonest[-1]
    ).islower()
    letters = {parsed.letter for parsed in map(parse_tag, counts) if parsed}
    # Schemes differ in nearly every span, so a sample of sentences is plenty.
    spanned = [(tags, spans_of(tags)) for tags in taggings[:: len(taggings) // 2000 + 1]]

    def n_agreeing(scheme: Scheme) -> int:
        return sum(_count_agreeing(tags, spans, scheme) for tags, spans in spanned)

    schemes = [Scheme(name, parsed.pattern, lower_case) for name in LETTERS]
    best = max(schemes, key=n_agreeing)
    if not parsed.label and not letters <= {*LETTERS[best.name], "B", "O"}:
        return None
    return best


def _count_agreeing(tags: Sequence[Hashable], spans: list[Span], scheme: Scheme) -> int:
    """Where a span's end is unlabelled, a tag shows only whether the scheme has its letter."""
    agrees = list(map(eq, tags, scheme.tags(spans, len(tags))))
    for index, parsed in enumerate(map(parse_tag, tags) if None in tags else ()):
        if parsed and (may_reach_back(tags, index) or may_reach_on(tags, index)):
            agrees[index] = parsed.letter in LETTERS[scheme.name] + "B" * (scheme.name == "IOB1")
    return sum(agrees)


def tree_to_spans(tree: Any, number: int) -> tuple[list[Any], list[Span]]:
    """The tokens and chunks of a tree, which errors call sentence `number`."""
    if not isinstance(tree, Tree):
        hint = "train_tagged takes IOB tags, and nltk.conlltags2tree makes a tree of them"
        raise TypeError(f"sentence {number}: expected a chunk tree, got {brief(tree)}; {hint}")
    tokens: list[Any] = []
    spans = []
    for child in tree:
        if not isinstance(child, Tree):
            tokens.append(child)
        elif not isinstance(label := child.label(), str):
            raise TypeError(f"sentence {number}: a chunk's label is {brief(label)}, not a string")
        elif any(isinstance(token, Tree) for token in child):
            raise ValueError(f"sentence {number}: a {label} chunk has another inside it")
        elif child:
            spans.append(Span(len(tokens), len(tokens) + len(child), label))
            tokens.extend(child)
    return tokens, spans


def spans_to_tree(tokens: Sequence[Any], spans: Iterable[Span]) -> Tree:
    """A tree with the tokens as leaves, and a subtree for each span."""
    children: list[Any] = []
    done = 0
    for start, end, label in spans:
        children += tokens[done:start]
        children.append(Tree(label, tokens[start:end]))
        done = end
    return Tree("S", [*children, *tokens[done:]])
