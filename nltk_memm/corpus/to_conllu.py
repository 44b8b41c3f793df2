"""A sentence of any format, written as CoNLL-U."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from ..tag.columns import BLANK, LEMMA
from ..tag.spans import mark_spans
from ..unicode import composed
from .conllu import UPOS_TAGS
from .sentence import Sentence, Tagging

_FIELDS = "lemma", "upos", "xpos", "feats"  # those that a model can fill, in their order


def places_for(columns: Sequence[str], tagset: Collection[str]) -> list[str]:
    """The field, or else the attribute of MISC, for each of a model's columns."""
    names = [name.lower() if name.lower() in _FIELDS else name for name in columns]
    if len(names) > 1 or set(names) & set(_FIELDS):
        return names
    if mark_spans(tagset):
        return ["Chunk" if "B-NP" in tagset else "NER"]
    return ["upos" if UPOS_TAGS.issuperset(tagset) else "xpos"]


def conllu_block(sentence: Sentence, number: int | str, tagging: Tagging, places: list[str]) -> str:
    """The sentence with the ID `number`. The columns of syntax are left blank."""
    words = sentence.words()
    forms, are_joined = words, [False] * len(words)
    if located := sentence.located():  # the tokens as they were written, and the spaces too
        _, text, spans = located
        forms = [text[start:end] for start, end in spans]
        are_joined = [end == start for (_, end), (start, _) in pairwise(spans)] + [False]
    forms = [" ".join(form.split()) or BLANK for form in forms]
    text = "".join(form + ("" if is_joined else " ") for form, is_joined in zip(forms, are_joined))
    rank = tagging.notes.get("rank", "1")
    name = number if rank == "1" else f"{number}-rank{rank}"
    notes = {"sent_id": name, "text": text.rstrip(), **tagging.notes}
    lines = [f"# {key} = {value}" for key, value in notes.items()]
    given_pos = sentence.pos_tags() if sentence.reading.pairs else None
    for index, cells in enumerate(tagging.cells()):
        values = dict(zip([*places, "Confidence"], cells))
        if given_pos:
            values.setdefault("upos" if given_pos[index] in UPOS_TAGS else "xpos", given_pos[index])
        if values.get(LEMMA) == words[index]:
            values[LEMMA] = forms[index]
        if are_joined[index]:
            values["SpaceAfter"] = "No"
        fields = [values.pop(field, BLANK) or BLANK for field in _FIELDS]
        misc = "|".join(f"{key}={value}" for key, value in values.items()) or BLANK
        lines.append("\t".join([str(index + 1), forms[index], *fields, *[BLANK] * 3, misc]))
    return composed("\n".join(lines)) + "\n\n"
