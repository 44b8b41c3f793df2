"""Entities that are learnt from JSON Lines of spans, and found in strings."""

import json
import os
from functools import partial
from pathlib import Path
from statistics import mean

from harness import measure, report

from nltk_memm import MEMMChunker

INTENTS = "AddToPlaylist", "GetWeather", "RateBook", "SearchCreativeWork"


def snips():
    """The mean F1 of exact spans in four intents, from the folder that ENTITY_DATA names."""
    training, tests = ([_read(intent, part) for intent in INTENTS] for part in ("train", "test"))
    train = partial(MEMMChunker.train_spans, trace=0)
    measurement = measure(
        lambda: list(map(train, training)), lambda chunkers: mean(map(_f1, chunkers, tests))
    )
    report("train_spans", measurement)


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
    return 200 * len(gold & found) / (len(gold) + len(found))
