"""The same calls to NLTK's MaxentClassifier and to ours: held-out accuracy and training time.

    python benchmarks/against_nltk.py [--quick]

Fails if we are more than a point less accurate. NLTK's default runs take several minutes.
"""

import sys
import time

import click
import nltk
import workloads

import nltk_memm

SHORT_CALLS = [{"algorithm": name, "max_iter": n} for name in ("IIS", "GIS") for n in (1, 3, 10)]
ROW = "{:<9}{:<30}{:>8}{:>8}{:>10}{:>10}{:>8}"


def measure(package, train, test, arguments):
    """Accuracy in percent, and seconds of training."""
    start = time.perf_counter()
    classifier = package.MaxentClassifier.train(train, trace=0, **arguments)
    seconds = time.perf_counter() - start
    return 100 * nltk.classify.accuracy(classifier, test), seconds


@click.command(help=__doc__)
@click.option("--quick", is_flag=True, help="Leave out the runs with default arguments.")
def main(quick):
    print(ROW.format("workload", "arguments", "NLTK %", "ours %", "NLTK s", "ours s", "ratio"))
    worst = 0
    for name in ("names", "line"):
        train, test = workloads.classification(name)
        for arguments in SHORT_CALLS if quick else [*SHORT_CALLS, {}]:
            measure(nltk_memm, train, test, arguments)  # compiles the kernels
            ours, our_time = measure(nltk_memm, train, test, arguments)
            theirs, their_time = measure(nltk, train, test, arguments)
            worst = max(worst, round(theirs - ours, 6))
            call = ", ".join(f"{key}={value!r}" for key, value in arguments.items()) or "default"
            accuracies = f"{theirs:.1f}", f"{ours:.1f}"
            times = f"{their_time:.1f}", f"{our_time:.3f}", f"{their_time / our_time:.0f}"
            print(ROW.format(name, call, *accuracies, *times), flush=True)
    if worst > 1:
        sys.exit(f"we are up to {worst:.1f} points less accurate than NLTK")


if __name__ == "__main__":
    main()
