"""The ids of words' affixes and other runs of letters, found without making strings of them."""

import numpy as np

from ...kernels import Array, kernel
from ...sequence.hashing import Strings, hash_letters, hash_table, key_of, lookup
from ...sequence.templates import FIRST_ID, NO_ID
from .schema import Schema


class Spelling:
    """Those of a schema's attributes that have `runs`. Its vocabularies must not grow any more."""

    def __init__(self, schema: Schema) -> None:
        runs: list[tuple[int, ...]] = []
        keys, ids = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
        for name, attribute in schema.of_words.items():
            if attribute.runs:
                (first,), values = schema.columns_of(name), schema.vocabularies[name].listed()
                runs += [(column, first, *run) for column, run in enumerate(attribute.runs, first)]
                keys.append(key_of(first, Strings.of(values).hashes()))  # type: ignore[arg-type]
                ids.append(FIRST_ID + np.arange(len(values)))
        self._runs = np.array(runs, np.int64).reshape(len(runs), 5)
        self._slots = hash_table(np.concatenate(keys), np.concatenate(ids))

    def fill(self, words: list[str], rows: Array) -> None:
        """Write their ids into the rows [word, column] of some words in lower case."""
        _fill(self._runs, self._slots, *Strings.of(words), rows)


@kernel
def _fill(runs: Array, slots: Array, letters: Array, starts: Array, rows: Array) -> None:
    """rows[word, column] = the id of word[start:][:size], unless its attribute has that already.

    Each of `runs` is its column, its attribute's first column, and a `Run`.
    """
    for word in range(len(rows)):
        begin, end = starts[word], starts[word + 1]
        for run in runs:
            column, first, start, size, shortest = run[0], run[1], run[2], run[3], run[4]
            found = NO_ID
            if end - begin >= shortest:
                start = max(end + start, begin) if start < 0 else begin + start
                letters_hash = hash_letters(letters, start, min(start + size, end))
                found = lookup(slots, key_of(first, letters_hash))
                for earlier in range(first, column):
                    found = NO_ID if rows[word, earlier] == found else found
            rows[word, column] = found
