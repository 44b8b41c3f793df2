"""Entities in the data sets of the folder that ENTITY_DATA names."""

import gzip
import json
import os
from functools import partial
from pathlib import Path
from statistics import mean

from harness import measure, report

from nltk_memm import MEMMChunker
from nltk_memm.tag.spans import spans_of

INTENTS = "AddToPlaylist", "GetWeather", "RateBook", "SearchCreativeWork"


def snips():
    """The mean F1 of exact spans in four intents, learnt from and found in strings."""
    training, tests = ([_read(intent, part) for intent in INTENTS] for part in ("train", "test"))
    train = partial(MEMMChunker.train_spans, trace=0)
    measurement = measure(
        lambda: list(map(train, training)), lambda chunkers: mean(map(_f1, chunkers, tests))
    )
    report("train_spans", measurement)


def zh_characters():
    """The F1 of exact spans in Universal NER's Chinese, with each character as a token."""
    training, test = map(_read_characters, ("train", "test"))
    sentences = [[character for character, _ in tagged] for tagged in test]
    measurement = measure(
        lambda: MEMMChunker.train_tagged(training, trace=0),
        lambda chunker: f1_of(_spans(test), _spans(chunker.tag_sents(sentences))),
    )
    report("train_tagged", measurement)


def _read_characters(part):
    path = Path(os.environ["ENTITY_DATA"], "uner", f"zh_gsdsimp-ud-{part}.iob2.gz")
    sentences = []
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        rows = [line.split("\t") for line in block.splitlines() if not line.startswith("#")]
        sentences.append(
            [
                (character, tag.replace("B-", "I-") if index else tag)
                for _, word, tag, *_ in rows
                for index, character in enumerate(word)
            ]
        )
    return sentences


def _spans(sentences):
    taggings = ([tag for _, tag in tagged] for tagged in sentences)
    return {(n, *span) for n, tags in enumerate(taggings) for span in spans_of(tags)}


def _read(intent, part):
    path = Path(os.environ["ENTITY_DATA"], "snips", f"{intent}-{part}.jsonl")
    return [
        (record["text"], [(span["start"], span["end"], span["label"]) for span in record["spans"]])
        for record in map(json.loads, path.read_bytes().splitlines())
    ]


def _f1(chunker, examples):
    gold = {(n, *span) for n, (_, spans) in enumerate(examples) for span in spans}
    found = {
        (n, entity.start, entity.end, entity.label)
        for n, (text, _) in enumerate(examples)
        for entity in chunker.entities(text)
    }
    return f1_of(gold, found)


def f1_of(gold, found):
    return 200 * len(gold & found) / (len(gold) + len(found))
