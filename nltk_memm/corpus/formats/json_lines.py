"""JSON Lines, which a sentence of any format can be written as."""

import json
from collections.abc import Sequence
from typing import Any

from ...tag.chunker import Chunk
from .sentence import Sentence, Tagging


def json_line(
    sentence: Sentence, tagging: Tagging, columns: Sequence[str], entities: list[Chunk] | None
) -> str:
    """A sentence with the tags of a model that has these columns, and perhaps finds entities."""
    record: dict[str, Any] = {"tokens": sentence.words(), "tags": tagging.columns[0]}
    if len(columns) > 1:
        record["tags"] = [dict(zip(columns, tag)) for tag in zip(*tagging.columns)]
    if tagging.confidences is not None:
        record["confidences"] = list(map(float, tagging.confidences))
    if located := sentence.located():
        offset, text, places = located
        record["tokens"] = [text[start:end] for start, end in places]  # not as NLTK spells them
        record["offsets"] = [[offset + start, offset + end] for start, end in places]
    if entities is not None:
        record["entities"] = []
    for start, end, label, confidence in entities or ():
        words = " ".join(record["tokens"][start:end])
        entity = {"type": label, "start": start, "end": end, "text": words}
        if located:
            first, last = places[start][0], places[end - 1][1]
            entity |= {"text": text[first:last], "offsets": [offset + first, offset + last]}
        record["entities"].append(entity | {"confidence": round(confidence, 4)})
    record |= {name: json.loads(value) for name, value in tagging.notes.items()}
    return json.dumps(record, ensure_ascii=False) + "\n"
