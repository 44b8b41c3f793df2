"""Taking the case from a word, and giving its lemma the case that such lemmas have in training."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import filterfalse
from unicodedata import combining, normalize

from .candidates import LONGEST_WORD
from .edits import shared_start
from .tally import Tally, ranked

_LOWER, _CAPITALISED, _SHORT_CAPITALS, _CAPITALS, _MIXED = range(5)  # the shapes of words
_LONGEST_ACRONYM = 4  # capitals mean something else in "PDF" than in "PLEASE"
_DOTLESS_I = "\N{LATIN SMALL LETTER DOTLESS I}"
_TO_LOWER, _TO_CAPITALISED, _AS_WRITTEN = range(3)  # how a lemma takes its case


class Casing:
    """How training words and their lemmas are spelt."""

    def __init__(self, written: Tally) -> None:
        """From examples as they were written."""
        words, pos, lemmas, totals, means = written
        small_words, small_lemmas, shapes = folded(words), folded(lemmas), list(map(_shape, words))

        # How each lemma was spelt, for words of one shape and of any.
        self._spellings = dict(ranked(zip(zip(small_lemmas, pos, shapes), lemmas), totals))
        self._any_spellings = dict(ranked(zip(zip(small_lemmas, pos), lemmas), totals))

        # How lemmas took their case, by part of speech and shape; and how common each form was.
        cases = defaultdict[tuple[tuple[int, int | None], int], float](float)
        forms = defaultdict[tuple[str, int], float](float)
        rows = zip(words, small_words, shapes, pos, lemmas, small_lemmas, totals, means)
        for word, small_word, shape, its_pos, lemma, small_lemma, total, mean in rows:
            if len(word) <= LONGEST_WORD and len(lemma) <= LONGEST_WORD:
                forms[small_word, its_pos] += total
                forms[small_lemma, its_pos] += total
                for case in _TO_LOWER, _TO_CAPITALISED, _AS_WRITTEN:
                    if _recased(small_lemma, small_word, word, case) == lemma:
                        cases[(its_pos, shape), case] += mean
                        if case != _AS_WRITTEN:
                            cases[(its_pos, None), case] += mean
        self._cases = dict(sorted(cases, key=cases.__getitem__))

        # Which form some capitals stand for: the commonest, and with its accents if possible.
        self._forms, by_total = set(forms), sorted(forms, key=forms.__getitem__)
        bare = {(_bare_capitals(form), pos): form for form, pos in by_total if not form.isascii()}
        self._by_capitals = bare | {(form.upper(), pos): form for form, pos in by_total}
        letters = "".join(words)
        self._is_i_dotless = letters.count(_DOTLESS_I) > letters.count("I")  # as in Turkish

    def small(self, words: Sequence[str], pos: Sequence[int]) -> list[str]:
        """The words in lower case, with what capitals may have lost: accents, or "ß"."""
        return [
            self._from_capitals(word, its_pos) if word.isupper() else small
            for word, its_pos, small in zip(words, pos, folded(words))
        ]

    def restored(self, lemma: str, small: str, word: str, pos: int) -> str:
        """The lemma of `small`, spelt as that of `word`."""
        shape = _shape(word)
        if spelling := self._spellings.get((lemma, pos, shape)):
            return spelling
        case = self._cases.get((pos, shape))
        if shape in (_SHORT_CAPITALS, _CAPITALS):
            # Capitals hide a word's own case, so words of every shape are evidence.
            lemma = self._known_form(lemma, pos)
            if spelling := self._any_spellings.get((lemma, pos)):
                return spelling
            if case is None or (case == _AS_WRITTEN and lemma != small and word.isalpha()):
                case = self._cases.get((pos, None))
        return _recased(lemma, small, word, _AS_WRITTEN if case is None else case)

    def _from_capitals(self, word: str, pos: int) -> str:
        (small,) = folded([word.replace("I", _DOTLESS_I) if self._is_i_dotless else word])
        return self._known_form(small, pos)

    def _known_form(self, small: str, pos: int) -> str:
        """A training word or lemma that looks like this one in capitals, or else this one."""
        if (small, pos) in self._forms:
            return small
        return self._by_capitals.get((small.upper(), pos), small)


def folded(words: Iterable[str]) -> list[str]:
    """In lower case, letter for letter: `lower` makes two characters of this one alone."""
    return [word.replace("İ", "i").lower() for word in words]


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
