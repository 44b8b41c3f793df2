"""Examples of a word's senses in files: Senseval's lexical-sample XML, or a table."""

import html
import json
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from nltk.corpus.reader.senseval import SensevalInstance

from ..storage import COMPRESSIONS, FilePath, Source
from ..tag.tokenizing import tokenize
from .text_columns import Wanted
from .texts import TextFile, read_texts

Token = str | tuple[str, str]
Splitter = Callable[[str], list[Any]]

# Senseval's own files are not well-formed, so no XML parser reads them.
_XML_STARTS = ("<?xml", "<!DOCTYPE", "<corpus", "<lexelt", "<instance")
_MARKUP = re.compile(r"<(/?\w+)([^<>]*)>|<[?!&][^<>]*>|([^<]+|<)")
_ATTRIBUTE = re.compile(r"""(\w*)\s*=\s*(?:"([^"]*)"|'([^']*)')""")
_DECLARATION = re.compile(rb"""\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)""")
_PROPER_NOUN = "P"  # an answer that flags the target, and is no sense
_ENTITY = re.compile(r"&#?\w+;")

# The ways to mark a target in a table. Those that hold another come before it.
_MARKS = [
    re.compile(rf"{opening}([^\s{inside}](?:[^{inside}]*[^\s{inside}])?){closing}")
    for opening, inside, closing in [
        (r"<(?:head|target|b|em|t)>\s*", "<>", r"\s*</\w+>"),
        (r"\[\[", r"\[\]", r"\]\]"),
        (r"\*\*", "*", r"\*\*"),
        ("<<", "<>", ">>"),
        (r"\[", r"\[\]", r"\]"),
        (r"\*", "*", r"\*"),
        (r"\{", "{}", r"\}"),
        ("<", "<>", ">"),
        (r"(?<!\w)_+", "_", r"_+(?!\w)"),
    ]
]
_LOOSE_STOP = re.compile(r"\s[.,;!?](?!\S)")
_JOINED_STOP = re.compile(r"\w[.,;!?](?!\S)")
_WORD_COLUMNS = ("word", "lemma", "lexelt", "item")
_SAMPLE = 200  # rows: enough to show how a table is tokenised


def read_senses(
    path: FilePath,
    wanted: Wanted | None = None,
    encoding: str | None = None,
    delimiter: str | None = None,
) -> dict[str, list[SensevalInstance]]:
    """The instances of each word in a file. Those of a table with no marks have no position."""
    source = Source(path, encoding or _declared_encoding(Path(path)) or "utf-8", delimiter)
    first = next(filter(str.strip, source.head), "").lstrip()
    if source.suffix == ".xml" or first.startswith(_XML_STARTS):
        instances = parse_senseval("".join(source.raw_lines()), source)
    else:
        instances = _from_table(read_texts(source, wanted or Wanted()))
    words: dict[str, list[SensevalInstance]] = {}
    for instance in instances:
        words.setdefault(instance.word, []).append(instance)
    if not words:
        raise ValueError(f"{source} has no examples")
    return words


def _declared_encoding(path: Path) -> str | None:
    if not path.is_file():  # a pipe can be read only once
        return None
    with COMPRESSIONS.get(path.suffix.lower(), open)(path, "rb") as file:
        match = _DECLARATION.match(file.read(200))
    return match[1].decode() if match else None


def parse_senseval(xml: str, source: Source) -> Iterator[SensevalInstance]:
    """The instances in some lexical-sample XML. Errors name the `source`."""
    word, line, counted = _name_of(source), 1, 0  # lines are counted up to that offset
    start = None  # the line of the instance that is open
    senses: list[str] = []
    tokens: list[Token] = []
    position, tag, in_context = None, None, False
    for match in _MARKUP.finditer(xml):
        element, attributes, text = match.groups()
        if text and in_context:
            words = _unescaped(text).split()
            tokens += [(each, tag) for each in words] if tag else words
        elif element in ("wf", "/wf"):
            tag = _attribute(attributes, "pos")
        elif element == "p" and in_context and tokens and (its_tag := _attribute(attributes, "")):
            tokens.append((str(tokens.pop()), its_tag))  # an older style: word <p="NN"/>
        elif element == "head" and position is None:
            position = len(tokens)
        elif element in ("context", "/context"):
            in_context = element == "context"
        elif element == "answer" and (sense := _attribute(attributes, "senseid")):
            senses.append(sense)
        elif element == "lexelt":
            word = _attribute(attributes, "item") or word
        elif element == "instance":
            if start:
                break
            line, counted = line + xml.count("\n", counted, match.start()), match.start()
            start, senses, tokens, position = line, [], [], None
        elif element == "/instance" and start:
            if not senses:
                raise source.error(start, 'the instance has no <answer senseid="..."/>')
            if position is None or position == len(tokens):
                raise source.error(start, "the instance has no word in <head>...</head>")
            if senses := [sense for sense in senses if sense != _PROPER_NOUN]:
                yield SensevalInstance(word, position, tokens, senses)
            start = None
    if start:
        raise source.error(start, "the instance has no </instance>")


@lru_cache(1024)  # most are the same few tags
def _attribute(attributes: str, name: str) -> str | None:
    for key, double, single in _ATTRIBUTE.findall(attributes):
        if key == name:
            return _unescaped(double or single)
    return None


def _unescaped(text: str) -> str:
    """Only whole entities, since `html` would also read the start of "&notes"."""
    return _ENTITY.sub(lambda match: html.unescape(match[0]), text) if "&" in text else text


def _from_table(table: TextFile) -> Iterator[SensevalInstance]:
    """Rows with no sense are left out."""
    rows = [example for example in table.examples if example[-1] is not None]
    texts = [text for _, _, text, _ in rows]
    if rows and not any(map(str.strip, texts)):
        raise table.source.error(rows[0][0], "this row and all the others have no sentence")
    names_senses = bool(table.label and "sense" in table.label.name.lower())
    mark, split = _mark_of(texts, names_senses), _splitter_of(texts[:_SAMPLE])
    others = [column for column in table.columns if column not in (*table.texts, table.label)]
    keys = [column.key for column in others if column.name.lower() in _WORD_COLUMNS]
    word = _name_of(table.source)
    for number, cells, text, sense in rows:
        if not mark:
            yield SensevalInstance(word, None, split(text), [sense])
            continue
        if len(parts := mark.split(text)) != 3:
            problem = f"expected one marked target, as in the other rows, got {len(parts) // 2}"
            raise table.source.error(number, problem)
        before, target, after = parts
        tokens, position = _around_target(before, target, after, split)
        if keys:
            row = cells if table.dialect else json.loads(cells[0])
            word = str(row[keys[0]]).strip()
        yield SensevalInstance(word, position, tokens, [sense])


def _mark_of(texts: list[str], names_senses: bool) -> re.Pattern[str] | None:
    """The mark that every text has once. Under a header of senses, a row without it is a slip."""
    counts = [sum(len(mark.findall(text)) == 1 for text in texts) for mark in _MARKS]
    is_marked = any(counts) if names_senses else len(texts) in counts
    return _MARKS[counts.index(max(counts))] if is_marked else None


def _splitter_of(texts: list[str]) -> Splitter:
    """Text that is already tokenised, or tagged as word/TAG, keeps its tokens."""
    joined = " ".join(texts)
    items = joined.split()
    if 2 * sum("/" in item for item in items) > len(items):
        return _split_tagged
    is_tokenised = len(_LOOSE_STOP.findall(joined)) > len(_JOINED_STOP.findall(joined))
    return str.split if is_tokenised else tokenize


def _split_tagged(text: str) -> list[Token]:
    parts = ((item, *item.rpartition("/")) for item in text.split())
    return [(word, tag) if word and tag else item for item, word, _, tag in parts]


def _around_target(
    before: str, target: str, after: str, split: Splitter
) -> tuple[list[Token], int]:
    """The tokens and the target's place among them. A target of several words is one token."""
    if split is _split_tagged:
        tag, _, after = after.partition(" ")  # it may stand outside the mark
        left, middle = split(before), split(target.replace(" ", "_") + tag)
    else:
        left, middle = split(f"{before} x")[:-1], [target]  # so that no stop seems to be the last
    return [*left, *middle, *split(after)], len(left)


def _name_of(source: Source) -> str:
    return Path(str(source)).name.partition(".")[0]
