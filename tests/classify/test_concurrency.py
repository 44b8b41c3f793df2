"""The same answers from any thread or process."""

import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from nltk_memm import MaxentClassifier

# Large enough for training to be split between threads.
SCRIPT = """
import hashlib, multiprocessing, pathlib, random
from nltk_memm import MaxentClassifier

draw = random.Random(0)
labels = [None, 1, ("t", 2), *"abcdefg"]
examples = [
    ({f"f{name}": f"v{draw.randrange(30)}" for name in range(20)} | {"t": draw.random()}, label)
    for label in draw.choices(labels, k=4000)
]

def answers(classifier):
    distributions = classifier.prob_classify_many(f for f, _ in examples[:50])
    return [(each.max(), each.logprob(None)) for each in distributions]

def train(algorithm=None):
    return MaxentClassifier.train(examples, algorithm, labels=set(labels), max_iter=5)
"""


def test_eight_threads_share_one_model(examples, featuresets, probabilities):
    expected = probabilities(MaxentClassifier.train(examples), featuresets)
    shared = MaxentClassifier.train(examples)  # its lookup tables are yet to be built

    def use(_):
        own = MaxentClassifier.train(examples)
        return [probabilities(model, featuresets) for model in (shared, own) for _ in range(20)]

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(8) as pool:
            assert (np.array(list(pool.map(use, range(8)))) == expected).all()
    finally:
        sys.setswitchinterval(interval)


def test_other_processes_use_and_train_models(run_script):
    methods = sorted({"fork", "spawn"}.intersection(multiprocessing.get_all_start_methods()))
    main = f"""
if __name__ == "__main__":
    classifier = train()
    for method in {methods}:
        with multiprocessing.get_context(method).Pool(1) as pool:
            uses = pool.apply(answers, [classifier]) == answers(classifier)
            trains = answers(pool.apply(train)) == answers(classifier)
        print(method, uses, trains)
"""
    lines = run_script(SCRIPT + main, NUMBA_NUM_THREADS="2").splitlines()
    assert lines == [f"{method} True True" for method in methods]


def test_model_files_are_the_same_for_any_hash_seed_and_number_of_threads(run_script):
    main = """
for algorithm in ("lbfgs", "IIS", "adagrad"):
    train(algorithm).save("model")
    print(hashlib.sha256(pathlib.Path("model").read_bytes()).hexdigest())
"""
    first, second = (run_script(SCRIPT + main, PYTHONHASHSEED=n, NUMBA_NUM_THREADS=n) for n in "14")
    assert first == second
    assert len(set(first.split())) == 3
