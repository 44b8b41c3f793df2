"""Unicode's normal forms, in time that is linear in the text."""

from typing import Literal
from unicodedata import is_normalized, normalize

import regex

# Normalising sorts each run of combining marks, in quadratic time. So, as in Unicode's Stream-Safe
# Text Format, a grapheme joiner ends a run after 30. The two kana signs become marks under NFKC.
_LONG_RUN = regex.compile(r"[\p{M}\uff9e\uff9f]{30}(?=[\p{M}\uff9e\uff9f])")
_JOINER = "\N{COMBINING GRAPHEME JOINER}"


def composed(text: str, form: Literal["NFC", "NFKC"] = "NFC") -> str:
    """The text with each letter and its accents as one character, where Unicode has one."""
    if is_normalized(form, text):
        return text
    return normalize(form, _LONG_RUN.sub(rf"\g<0>{_JOINER}", text))
