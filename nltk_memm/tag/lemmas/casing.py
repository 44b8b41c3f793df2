"""Taking the case from a word, and giving its lemma the case that such lemmas have in training."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import filterfalse
from operator import itemgetter
from typing import Any, TypeVar
from unicodedata import combining, normalize

from .candidates import LONGEST_WORD
from .edits import Example, shared_start

Key = TypeVar("Key")
Value = TypeVar("Value")

_LOWER, _CAPITALISED, _SHORT_CAPITALS, _CAPITALS, _MIXED = range(5)  # the shapes of words
_LONGEST_ACRONYM = 4  # capitals mean something else in "PDF" than in "PLEASE"
_DOTLESS_I = "\N{LATIN SMALL LETTER DOTLESS I}"
_TO_LOWER, _TO_CAPITALISED, _AS_WRITTEN = range(3)  # how a lemma takes its case


class Casing:
    """How training words and their lemmas are spelt."""

    def __init__(self, totals: Mapping[Example, float], means: Mapping[Example, float]) -> None:
        """From examples as they were written, with their tokens' total and mean weights."""
        spellings, cases, forms = (defaultdict[Any, float](float) for _ in range(3))
        for example, total in totals.items():
            word, pos, lemma = example
            small_word, small_lemma, shape = folded(word), folded(lemma), _shape(word)
            spellings[(small_lemma, pos, shape), lemma] += total
            spellings[(small_lemma, pos, None), lemma] += total
            if len(word) <= LONGEST_WORD and len(lemma) <= LONGEST_WORD:
                forms[small_word, pos] += total
                forms[small_lemma, pos] += total
                for case in _TO_LOWER, _TO_CAPITALISED, _AS_WRITTEN:
                    if _recased(small_lemma, small_word, word, case) == lemma:
                        cases[(pos, shape), case] += means[example]
                        if case != _AS_WRITTEN:
                            cases[(pos, None), case] += means[example]
        self._spellings, self._cases = usual(spellings.items()), usual(cases.items())
        self._forms = set(forms)
        self._by_capitals = {
            (capitals(form), pos): form
            for capitals in (_bare_capitals, str.upper)  # the closer match replaces the other
            for form, pos in sorted(forms, key=forms.__getitem__)
        }
        letters = "".join(word for word, _, _ in totals)
        self._is_i_dotless = letters.count(_DOTLESS_I) > letters.count("I")  # as in Turkish

    def small(self, word: str, pos: int) -> str:
        """The word in lower case, with what capitals may have lost: accents, or "ß"."""
        if not word.isupper():
            return folded(word)
        small = folded(word.replace("I", _DOTLESS_I) if self._is_i_dotless else word)
        return self._known_form(small, pos)

    def restored(self, lemma: str, small: str, word: str, pos: int) -> str:
        """The lemma of `small`, spelt as that of `word`."""
        shape = _shape(word)
        spelling, case = self._spellings.get((lemma, pos, shape)), self._cases.get((pos, shape))
        if not spelling and shape in (_SHORT_CAPITALS, _CAPITALS):
            # Capitals hide a word's own case, so words of every shape are evidence.
            lemma = self._known_form(lemma, pos)
            spelling = self._spellings.get((lemma, pos, None))
            if case is None or (case == _AS_WRITTEN and lemma != small and word.isalpha()):
                case = self._cases.get((pos, None))
        return spelling or _recased(lemma, small, word, _AS_WRITTEN if case is None else case)

    def _known_form(self, small: str, pos: int) -> str:
        """A training word or lemma that looks like this one in capitals, or else this one."""
        if (small, pos) in self._forms:
            return small
        return self._by_capitals.get((small.upper(), pos), small)


def folded(word: str) -> str:
    """In lower case, letter for letter: `lower` makes two characters of this one alone."""
    return word.replace("İ", "i").lower()


def usual(totals: Iterable[tuple[tuple[Key, Value], float]]) -> dict[Key, Value]:
    """Each key's value with the highest total. A tie goes to the later."""
    return dict(pair for pair, _ in sorted(totals, key=itemgetter(1)))


def _bare_capitals(word: str) -> str:
    """In capitals without accents, as Greek and often French are written."""
    if word.isascii():
        return word.upper()
    return "".join(filterfalse(combining, normalize("NFD", word.upper())))


def _shape(word: str) -> int:
    if word.islower():
        return _LOWER
    if word[1:] == word[1:].lower():
        return _CAPITALISED
    if not word.isupper():
        return _MIXED
    return _CAPITALS if len(word) > _LONGEST_ACRONYM else _SHORT_CAPITALS


def _recased(lemma: str, small: str, word: str, case: int) -> str:
    """`lemma` and `small` are in lower case, and `word` is the latter as it was written."""
    if case == _TO_LOWER:
        return lemma
    if case == _TO_CAPITALISED:
        is_kept = lemma[:1] == small[:1] and word[:1].isupper()
        return (word[:1] if is_kept else lemma[:1].title()) + lemma[1:]
    if lemma == small:
        return word
    kept = shared_start(small, lemma)
    return word[:kept] + lemma[kept:]
