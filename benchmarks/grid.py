"""Time the 10 x 6 grid for "line" on one split: `experiments.combined` against a plain loop.

Both start from the parsed corpus, run one cell at a time, and are warmed up first. The loop has
the quickest plain form: dicts of the present words alone, one BLAS thread, and scikit-learn's
default limit of 100 steps, even where it has not converged by then.
"""

import argparse
import warnings
from collections import Counter
from statistics import fmean, median
from time import perf_counter

from nltk.classify import SklearnClassifier, accuracy
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from nltk_memm import experiments
from nltk_memm.experiments.instances import instances
from nltk_memm.experiments.senses import SIZES, WINDOWS

SPLITS = experiments.RandomSplits(count=1)


def ours(sizes, windows):
    results = experiments.combined(
        "line", sizes=sizes, windows=windows, models="maxent", splits=SPLITS, jobs=1
    )
    return [score for (score,) in results.scores.values()]


def plain_loop(sizes, windows):
    items = instances("line")
    texts = [[t if isinstance(t, str) else t[0] for t in item.context] for item in items]
    ((train, test),) = SPLITS.of(len(items))
    counts = Counter(word for i in train for word in texts[i])

    def example(item, text, vocabulary, window):
        features = {f"contains({word})": True for word in text if word in vocabulary}
        for offset in (*range(-window, 0), *range(1, window + 1)):
            place = item.position + offset
            features[f"word({offset})"] = text[place] if 0 <= place < len(text) else "<none>"
        return features or {"empty": True}, item.senses[0]  # scikit-learn needs one feature

    scores = []
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        for size in sizes:
            vocabulary = dict(counts.most_common(size))
            for window in windows:
                examples = [example(*pair, vocabulary, window) for pair in zip(items, texts)]
                model = SklearnClassifier(LogisticRegression())
                model.train([examples[i] for i in train])
                scores.append(accuracy(model, [examples[i] for i in test]))
    return scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=3, help="the median of so many is reported")
    runs = parser.parse_args().runs
    medians = []
    for name, grid in {"nltk_memm": ours, "SklearnClassifier loop": plain_loop}.items():
        grid([10], [1])
        seconds = []
        for _ in range(runs):
            start = perf_counter()
            scores = grid(SIZES, WINDOWS)
            seconds.append(perf_counter() - start)
        medians.append(median(seconds))
        print(
            f"{name}: {medians[-1]:.2f} s, mean accuracy {fmean(scores):.4f}, {len(scores)} cells"
        )
    print(f"share of the loop's time: {medians[0] / medians[1]:.3f}")


if __name__ == "__main__":
    main()
