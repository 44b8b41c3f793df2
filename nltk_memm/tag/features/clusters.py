"""Word classes from vectors, and word vectors from unlabelled text."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

import numpy as np
from scipy import sparse
lazy from scipy.cluster.vq import kmeans2, vq  # slow to import, and tagging does not need it

from ...checks import brief, is_listable
from ...kernels import Array

_RESOLUTIONS = 32, 128, 512  # how many classes the words are divided into, at each level
_DIMENSIONS = 32
_CONTEXT_WORDS = 250  # the commonest words count as neighbours in their own right
_CONTEXT_CLASSES = 128  # and all words count by their class in a first round
_CASE_WEIGHT = 0.6  # of how often a word has a capital, beside 1 for each side's neighbours
_LEAST_COUNT = 2  # one occurrence says less about a word than its spelling does

_WORDS_PER_CLASS = 4  # a class of one word would say no more than the word does
_SAMPLE = 15_000  # vectors that place the centroids
_ROUNDS = 8  # of k-means, to bound its time
_BATCH = 1 << 20  # tokens
_MOST_WORDS = 2_000_000  # these two bound the memory
_MOST_PAIRS = 20_000_000
_BOUNDARY = 0


def classes_of(vectors: Array) -> list[tuple[int, ...]]:
    """Each vector's cluster at each resolution, coarse to fine. Frequent words should be first."""
    if vectors.shape[1] >= 8:  # an embedding's length tells mostly how frequent its word is
        vectors = _unit_rows(vectors)
    else:  # SciPy crashes if a squared distance overflows. A power of 2 rounds nothing.
        vectors = np.ldexp(vectors, -np.frexp(np.abs(vectors).max())[1])
    most = max(len(vectors) // _WORDS_PER_CLASS, 2)
    sizes = sorted({min(size, most) for size in _RESOLUTIONS})
    return list(zip(*(_k_means(vectors, size).tolist() for size in sizes)))


def learn_vectors(sentences: Iterable[Sequence[str]]) -> tuple[list[str], Array]:
    """Words in lower case, commonest first, and a vector of the company that each keeps.

    This is Schütze's method: counts of left and right neighbours, reduced by SVD.
    """
    spellings, pairs = _count_pairs(sentences)
    numbers = dict[str, int]()
    folded = np.array([numbers.setdefault(each.lower(), len(numbers)) for each in spellings])
    fold = _one_hot(folded, len(numbers))  # [spelling, word]
    counts = np.asarray(pairs.sum(axis=0)).ravel()
    inside = counts - pairs[[_BOUNDARY]].toarray().ravel()  # a first word's capital says nothing
    has_capital = np.array([spelling[:1].isupper() for spelling in spellings])
    cases = np.column_stack([inside * has_capital, inside * ~has_capital])

    totals = counts @ fold
    order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals >= _LEAST_COUNT)]
    if not order.any():
        raise ValueError("the text is too short to learn from: no word comes twice")
    fold = fold[:, order]
    pairs, cases = fold.T @ pairs @ fold, _CASE_WEIGHT * _unit_rows(np.sqrt(fold.T @ cases))
    contexts = sparse.eye(len(order), _CONTEXT_WORDS, dtype=np.float32)
    classes = _k_means(_embed(pairs, contexts, cases), _CONTEXT_CLASSES)
    vectors = _embed(pairs, sparse.hstack([contexts, _one_hot(classes, _CONTEXT_CLASSES)]), cases)
    words, is_word = list(numbers), order != _BOUNDARY
    return [words[number] for number in order[is_word]], vectors[is_word]


def _count_pairs(sentences: Iterable[Sequence[str]]) -> tuple[list[str], Any]:
    """The distinct tokens, and how often each comes before each other, in bounded memory."""
    numbers: dict[str, int] = defaultdict(lambda: len(numbers))
    pairs, text = sparse.csr_matrix((1, 1)), [numbers[""]]

    def add_text() -> Any:
        while len(numbers) > _MOST_WORDS:  # what has not been seen by now is rare
            numbers.popitem()
        ids, shape = np.array(text), (len(numbers), len(numbers))
        kept = (ids[:-1] < len(numbers)) & (ids[1:] < len(numbers))
        pairs.resize(shape)
        new = np.ones(np.count_nonzero(kept)), (ids[:-1][kept], ids[1:][kept])
        total = pairs + sparse.csr_matrix(new, shape)
        for least in count(2):
            if total.nnz <= _MOST_PAIRS:
                return total
            total = total.multiply(total >= least).tocsr()

    for number, sentence in enumerate(sentences):
        tokens = list(sentence) if is_listable(sentence) else sentence
        if not isinstance(tokens, list) or not all(isinstance(token, str) for token in tokens):
            raise TypeError(
                f"expected sentence {number} to be a list of words, got {brief(tokens)}"
            )
        text += map(numbers.__getitem__, tokens)
        text.append(_BOUNDARY)
        if len(text) > _BATCH:
            pairs, text = add_text(), [_BOUNDARY]
    pairs = add_text()
    return list(numbers), pairs


def _embed(pairs: Any, contexts: Any, cases: Array) -> Array:
    """[word, dimension], from counts of [word, next word] and a map of [word, context]."""
    sides = []
    for neighbours in pairs, pairs.T:
        side = sparse.csr_matrix(neighbours @ contexts).sqrt()  # evens out the noise of counts
        side = side.multiply(np.asarray(side.sum(axis=0)).clip(1) ** -0.25).tocsr()
        sides.append(side.multiply(np.asarray(side.power(2).sum(axis=1)).clip(1e-12) ** -0.5))
    profiles = sparse.hstack([*sides, sparse.csr_matrix(cases)], "csr")
    _, axes = np.linalg.eigh((profiles.T @ profiles).toarray())
    return _unit_rows(profiles @ axes[:, -_DIMENSIONS:]).astype(np.float32)


def _k_means(vectors: Array, k: int) -> Array:
    """Lloyd's algorithm on a sample that favours the first vectors. Returns each one's cluster."""
    places = np.linspace(0, 1, _SAMPLE, endpoint=False) ** 2 * len(vectors)
    sample = vectors[np.unique(places.astype(int))]
    distinct = list({vector.tobytes(): vector for vector in sample}.values())
    seeds = np.random.default_rng(0).permutation(distinct)[:k]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "One of the clusters is empty")  # it stays where it was
        centroids, _ = kmeans2(sample, seeds, _ROUNDS, minit="matrix")
    batches = np.array_split(vectors, len(vectors) // _SAMPLE + 1)  # `vq` holds every distance
    return np.concatenate([vq(batch, centroids)[0] for batch in batches])


def _one_hot(columns: Array, n_columns: int) -> Any:
    rows = len(columns), n_columns
    return sparse.csr_matrix((np.ones(rows[0], np.float32), columns, np.arange(rows[0] + 1)), rows)


def _unit_rows(vectors: Array) -> Array:
    return vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(1e-12)[:, None]
