"""Run workloads beside their peers: python benchmarks/run.py [WORKLOAD ...]

Each row gives our time, peak memory and score; how many times as fast we are; and the peer's.
"""

import argparse
import multiprocessing
from functools import partial

import accuracy
import classifying
import english
import english_entities
import english_lemmas
import english_tokens
import entities
import files
import growth
import lexicons
import overheads
import real_valued
import tagging
import texts
import treebanks
import workloads

from nltk_memm import MEMMChunker

JOBS = {
    "accuracy": accuracy.accuracy,
    "other-cases": accuracy.other_cases,
    "adapting": accuracy.adapting,
    **{name: partial(treebanks.treebank, name) for name in treebanks.TREEBANKS},
    "ewt-small": lexicons.ewt_small,
    "ner-es-clusters": lexicons.ner_clusters,
    "snips": entities.snips,
    "zh-characters": entities.zh_characters,
    "english-accuracy": english.accuracy,
    "english-lemmas": english_lemmas.accuracy,
    "settling": english.settling,
    "english-speed": english.speed,
    "english-sentences": english_tokens.sentences,
    "english-tokens": english_tokens.speed,
    "english-entities": english_entities.accuracy,
    "english-pipeline": english_entities.speed,
    "formats": files.formats,
    **{f"{name}-file": partial(files.conllu, name) for name in treebanks.TREEBANKS},
    "jobs": files.jobs,
    "chunk-types": files.chunk_types,
    **{name: partial(texts.texts, name) for name in [*texts.TEXTS, *texts.OTHER_TEXTS]},
    **{f"{name}-tf-idf": partial(texts.tf_idf, name) for name in texts.TF_IDF},
    "magnitudes": real_valued.magnitudes,
    "vectors": real_valued.vectors,
    "start-up": overheads.start_up,
    "growth": growth.growth,
    "patched": overheads.patched,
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
        # A process for each workload, so that one's data does not weigh on the next.
        child = multiprocessing.get_context("fork").Process(target=_run, args=(name, arguments))
        child.start()
        child.join()
        if child.exitcode:
            raise SystemExit(child.exitcode)


def _run(name, arguments):
    trains, uses = arguments.only != "use", arguments.only != "train"
    if name in JOBS:
        JOBS[name]()
    if name in workloads.CHUNKING:
        tagging.chunking(name)
    if name in workloads.TAGGING and trains:
        tagging.training(name)
    if name in workloads.TAGGING and uses:
        tagging.tagging(name)
    if name in workloads.CLASSIFICATION and uses:
        classifying.classifying(name)
    if name in workloads.CLASSIFICATION and trains:
        classifying.solving(name)
        classifying.training(name, arguments.splits)


def _compile_kernels():
    text = [[("a", "B-x"), ("b", "O")]]
    for detector in (None, workloads.pos_detector):
        tagging.train_ours(text, feature_detector=detector, algorithm="lbfgs").prob_tag(["a"])
    MEMMChunker.train(workloads.chunk_trees([[(("a", "b"), "O")]]), trace=0).parse([("a", "b")])
    classifying.train_ours([({"a": 1}, 0), ({"b": 1}, 1)]).classify({})


if __name__ == "__main__":
    main()
