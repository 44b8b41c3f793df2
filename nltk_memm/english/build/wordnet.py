"""The Penn tags and lemmas that words can have, by WordNet's database files."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

_FILES = {"noun": "1", "verb": "2", "adj": "35", "adv": "4"}  # with their digits in a sense key


class Reading(NamedTuple):
    """A word and its lemma, in lower case."""

    form: str
    tag: str
    lemma: str
    uses: int  # of the lemma, in the text that WordNet's senses were counted in


def possible_tags(folder: Path) -> dict[str, str]:
    """The tags of each lemma and inflected form, in lower case. The likeliest comes first."""
    found = defaultdict[str, Counter[str]](Counter)
    for form, tag, _, uses in readings(folder):
        found[form][tag] += 0 if tag == "NNP" else uses + 1
    return {word: _listed(tags) for word, tags in sorted(found.items()) if "_" not in word}


def readings(folder: Path) -> Iterator[Reading]:
    """Each form of each lemma."""
    uses = Counter[tuple[str, str]]()
    for key, _, times in map(str.split, _lines(folder / "cntlist.rev")):
        lemma, _, sense = key.partition("%")
        uses[lemma, sense[0]] += int(times)
    for part, digits in _FILES.items():
        irregular = defaultdict[str, list[str]](list)
        for form, *lemmas in map(str.split, _lines(folder / f"{part}.exc")):
            for lemma in lemmas:
                irregular[lemma].append(form)
        for lemma in read_lemmas(folder / f"data.{part}"):
            lower = lemma.lower()
            count = sum(uses[lower, digit] for digit in digits)
            is_name = part == "noun" and lemma != lower
            forms = [(lower, "NNP")] if is_name else _forms(lower, part, irregular[lower], count)
            yield from (Reading(form, tag, lower, count) for form, tag in forms)


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text("utf-8").splitlines() if not line.startswith(" ")]


def read_lemmas(path: Path) -> list[str]:
    return list(dict.fromkeys(lemma for _, lemmas in read_synsets(path) for lemma in lemmas))


def read_synsets(path: Path) -> Iterator[tuple[str, list[str]]]:
    """The number of each synset's lexicographer file, such as "18" for people, and its lemmas.

    A line has their count in hexadecimal, then each with an id. Some end in "(a)".
    """
    for fields in map(str.split, _lines(path)):
        yield fields[1], [lemma.partition("(")[0] for lemma in fields[4::2][: int(fields[3], 16)]]


def _forms(lemma: str, part: str, irregular: list[str], count: int) -> list[tuple[str, str]]:
    """A lemma's forms and their tags. VBD stands for VBN too, and VB for VBP."""
    if part == "adv":
        return [(lemma, "RB")]
    if part == "noun":
        return [(lemma, "NN"), *((form, "NNS") for form in [*irregular, _with_s(lemma)])]
    if part == "adj":
        is_gradable = count and len(lemma) <= 6
        forms = irregular or ([_with(lemma, "er"), _with(lemma, "est")] if is_gradable else [])
        return [(lemma, "JJ"), *((form, "JJS" if form[-2:] == "st" else "JJR") for form in forms)]
    tags = {
        form: "VBG" if form.endswith("ing") else "VBZ" if form[-1] == "s" else "VBD"
        for form in irregular
    }
    regular = {_with_s(lemma): "VBZ", _with(lemma, "ed"): "VBD", _with(lemma, "ing"): "VBG"}
    lacking = [(form, tag) for form, tag in regular.items() if tag not in tags.values()]
    return [(lemma, "VB"), *tags.items(), *lacking]


def _with_s(lemma: str) -> str:
    return _with(lemma, "es") if re.search("([sxz]|[cs]h|[^aeiou]y)$", lemma) else lemma + "s"


def _with(lemma: str, ending: str) -> str:
    if ending != "ing" and re.search("[^aeiou]y$", lemma):
        return lemma[:-1] + "i" + ending
    return (lemma if ending == "ing" and lemma[-2:] == "ee" else lemma.removesuffix("e")) + ending


def _listed(tags: Counter[str]) -> str:
    likeliest = max(
        sorted(tags), key=lambda tag: (tags[tag], tag.startswith("NN") and tag != "NNP")
    )
    return " ".join([likeliest, *sorted(tags.keys() - {likeliest})])
