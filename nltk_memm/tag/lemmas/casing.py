"""Taking the case from a word, and giving its lemma the case that such lemmas have in training."""

from collections import defaultdict
from collections.abc import Mapping
from itertools import filterfalse
from unicodedata import combining, normalize

from .candidates import LONGEST_WORD
from .edits import shared_start

Amount = tuple[int, float]  # a number of tokens, and the total of their example weights

_LOWER, _CAPITALISED, _SHORT_CAPITALS, _CAPITALS, _MIXED = range(5)  # the shapes of words
_ANY_SHAPE, _N_SHAPES = 5, 6
_LONGEST_ACRONYM = 4  # capitals mean something else in "PDF" than in "PLEASE"
_DOTLESS_I = "\N{LATIN SMALL LETTER DOTLESS I}"
_TO_LOWER, _TO_CAPITALISED, _AS_WRITTEN = range(3)  # how a lemma takes its case


class Casing:
    """How the training words of one part of speech, and their lemmas, are spelt."""

    def __init__(self, tally: Mapping[tuple[str, str], Amount], is_i_dotless: bool) -> None:
        """From (word, lemma) pairs as they were written."""
        spellings = [defaultdict[str, float](float) for _ in range(_N_SHAPES)]
        cases = [defaultdict[int, float](float) for _ in range(_N_SHAPES)]
        forms = defaultdict[str, float](float)
        for (word, lemma), (count, total) in tally.items():
            shape = _shape(word)
            spellings[shape][lemma] += total
            spellings[_ANY_SHAPE][lemma] += total
            if len(word) <= LONGEST_WORD and len(lemma) <= LONGEST_WORD:
                small_word, small_lemma = folded(word), folded(lemma)
                forms[small_word] += total
                forms[small_lemma] += total
                for case in _TO_LOWER, _TO_CAPITALISED, _AS_WRITTEN:
                    if _recased(small_lemma, small_word, word, case) == lemma:
                        cases[shape][case] += total / count
                        if case != _AS_WRITTEN:
                            cases[_ANY_SHAPE][case] += total / count
        self._spellings = [{folded(lemma): lemma for lemma in _rising(each)} for each in spellings]
        self._cases = [_rising(each)[-1] if each else None for each in cases]
        self._forms, self._is_i_dotless = set(forms), is_i_dotless
        by_total = _rising(forms)
        self._by_capitals = {_bare_capitals(form): form for form in by_total if not form.isascii()}
        self._by_capitals |= {form.upper(): form for form in by_total}  # the closer match

    def small(self, word: str) -> str:
        """The word in lower case, with what capitals may have lost: accents, or "ß"."""
        if not word.isupper():
            return folded(word)
        return self._known_form(
            folded(word.replace("I", _DOTLESS_I) if self._is_i_dotless else word)
        )

    def restored(self, lemma: str, small: str, word: str) -> str:
        """The lemma of `small`, spelt as that of `word`."""
        shape = _shape(word)
        spelling, case = self._spellings[shape].get(lemma), self._cases[shape]
        if not spelling and shape in (_SHORT_CAPITALS, _CAPITALS):
            # Capitals hide a word's own case, so words of every shape are evidence.
            lemma = self._known_form(lemma)
            spelling = self._spellings[_ANY_SHAPE].get(lemma)
            if case is None or (case == _AS_WRITTEN and lemma != small and word.isalpha()):
                case = self._cases[_ANY_SHAPE]
        return spelling or _recased(lemma, small, word, _AS_WRITTEN if case is None else case)

    def _known_form(self, small: str) -> str:
        """A training word or lemma that looks like this one in capitals, or else this one."""
        return small if small in self._forms else self._by_capitals.get(small.upper(), small)


def folded(word: str) -> str:
    """In lower case, letter for letter: `lower` makes two characters of this one alone."""
    return word.replace("İ", "i").lower()


def has_dotless_i(text: str) -> bool:
    """Whether "I" is the capital of a dotless letter in this text, as it is in Turkish."""
    return text.count(_DOTLESS_I) > text.count("I")


def _rising[Key](totals: Mapping[Key, float]) -> list[Key]:
    """The keys, with the highest total last. A tie goes to the later."""
    return sorted(totals, key=totals.__getitem__)


def _bare_capitals(word: str) -> str:
    """In capitals without accents, as Greek and often French are written."""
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
    if case == _TO_LOWER or (case == _AS_WRITTEN and word == small):
        return lemma
    if case == _TO_CAPITALISED:
        is_kept = lemma[:1] == small[:1] and word[:1].isupper()
        return (word[:1] if is_kept else lemma[:1].title()) + lemma[1:]
    if lemma == small:
        return word
    kept = shared_start(small, lemma)
    return word[:kept] + lemma[kept:]
