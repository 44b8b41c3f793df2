"""Run workloads beside their peers: python benchmarks/run.py [WORKLOAD ...]

Each row gives our time, peak memory and score; how many times as fast we are; and the peer's.
"""

import argparse

import accuracy
import classifying
import overheads
import tagging
import workloads

from nltk_memm import MEMMChunker

JOBS = {
    "accuracy": accuracy.accuracy,
    "start-up": overheads.start_up,
    "growth": overheads.growth,
    "other-calls": overheads.other_calls,
}
ALL = [*workloads.CLASSIFICATION, *workloads.TAGGING, *workloads.CHUNKING, *JOBS]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="WORKLOAD", help=", ".join(ALL))
    parser.add_argument("--splits", type=int, default=1, help="for the classifier's accuracy")
    parser.add_argument("--only", choices=["train", "use"], help="time just one of the two")
    arguments = parser.parse_args()
    for name in set(arguments.workloads) - set(ALL):
        parser.error(f"unknown workload {name!r}")
    _compile_kernels()
    for name in arguments.workloads or ALL:
        print(name, flush=True)
        if name in JOBS:
            JOBS[name]()
        elif name in workloads.CHUNKING:
            tagging.chunking(name)
        elif name in workloads.TAGGING:
            if arguments.only != "use":
                tagging.training(name)
            if arguments.only != "train":
                tagging.tagging(name)
        else:
            if arguments.only != "use":
                classifying.training(name, arguments.splits)
                classifying.solving(name)
            if arguments.only != "train":
                classifying.classifying(name)


def _compile_kernels():
    text = [[("a", "B-x"), ("b", "O")]]
    for detector in (None, workloads.pos_detector):
        tagging.train_ours(text, feature_detector=detector, algorithm="lbfgs").prob_tag(["a"])
    MEMMChunker.train(workloads.chunk_trees([[(("a", "b"), "O")]]), trace=0).parse([("a", "b")])
    classifying.train_ours([({"a": 1}, 0), ({"b": 1}, 1)]).classify({})


if __name__ == "__main__":
    main()
