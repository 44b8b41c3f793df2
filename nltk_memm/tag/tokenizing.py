"""Plain text: where its sentences end, and what its tokens are.

The tokens are those of NLTK's `word_tokenize`, except that addresses stay whole, and that no
symbol or second clitic stays stuck to a word. `fine_spans` cuts finer, in any language.
"""

import re
from collections.abc import Callable, Iterator

import regex

Knows = Callable[[str], bool]  # whether the tagger's training text had a word
Offsets = tuple[int, int]  # of a first character, and of the one after the last

PARAGRAPH = re.compile(r"\S[^\r\n]*(?:(?:\r\n?|\n)[^\S\r\n]*\S[^\r\n]*)*")

_STARTERS = (  # words that have a capital only at the start of a sentence
    "A About After All Also Although An And Another Any Are As At Because Before Both But By Can "
    "Could Did Do Does During Each Even Every Everyone For From He Her Here His How However I If "
    "In Is It Its Let Many Meanwhile Most My No Nobody None Not Nothing Now Of On Once Only Our "
    "Please She Since So Some Someone Still Such Thank Thanks That The Their Then There These They "
    "This Those Though Thus To Was We Were What When Where Which While Who Why With Would Yes Yet "
    "You Your"
).replace(" ", "|")
_STARTER = re.compile(rf"(?:{_STARTERS})(?![\w.-])")
_OTHER_STOPS = "。｡！？।॥።፧؟۔։။។"  # of other scripts, which mark no abbreviation with them
_STOP = re.compile(
    rf"""
    [.?!…{_OTHER_STOPS}]
    (?: (?<=[.?!…]) ["')\]’”»]{{0,3}} (?!\S|[ ]\.\B) (?=\s*(?P<following>\S*))
      | (?<=[{_OTHER_STOPS}]) [{_OTHER_STOPS})\]’”»」』）]* (?:["']{{1,2}}(?!\S))?
      | (?<=[a-z][a-z][.?!]) (?=[A-Z]) (?=(?:{_STARTERS})[ ][a-z])  # "It was late.We left."
    )
    """,
    re.VERBOSE,
)
_OPENERS = "\"'([‘“«"
_LONGEST_ABBREVIATION = 30
_ITEM_NUMBER = re.compile(r"\s*\d{1,2}(\.\d{1,2})*\.")
_INITIALS = re.compile(r"(\w+-)?([^\W\d_]\.)+[^\W\d_]")
_LEADING, _TITLES, _ABBREVIATIONS, _BEFORE_NUMBERS = (
    frozenset(words.split())
    for words in (
        "Mr Mrs Ms Messrs Prof cf e.g i.e viz v vs",  # these need what follows
        "Adm Capt Co Col Dr Drs Ft Gen Gov Hon Lt Maj Mt Rep Rev Sen Sgt St",
        "al approx ave ca corp dept ed eds esp etc inc incl jr ltd ph.d resp sr "
        "jan feb apr aug sep sept oct nov dec",
        "art ch chap eq eqn eqns eqs est ext fig figs jul jun mar max min no nos op para pp "
        "ref refs sec tel vol vols",
    )
)

# The bounds are those on addresses. They also keep the time linear.
_TOKEN = regex.compile(
    r"""
      (?: [a-z]++:// | www\. | [\w-]{1,63}+ (?:\.[\w-]{1,63}+){1,8}+ / )             # a URL
      (?: [^\s<>"`()…«»\p{So}] | \([^\s()]*+\) )+ (?<![.,;:!?'*\]}])
    | \w[\w.+'-]{0,63}+ @ [\w-]{1,63}+ (?:\.[\w-]{1,63}+){1,8}+                      # an e-mail
    | \.\.++ | -- | `` | ''
    | (?: [\w\p{N}\p{Cf}/+=~^|\\·‐‑]++ | [,:](?=\d) | \.(?!\.) | -(?!-) | '(?!') )++ # a word
    | \p{Regional_Indicator}{2}                                                      # a flag
    | . (?: \u200d\p{So} | [\p{M}\p{Cf}\p{Emoji_Modifier}] )*+                       # any symbol
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_FINE_TOKEN = regex.compile(
    r"""
      (?: [\p{L}--[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}]]
          [\p{M}\u00ad\u200c\u200d]*+ )++
    | \d++
    | [^\s\x1c-\x1f] [\p{M}\p{Emoji_Modifier}]*+
    """,
    regex.VERBOSE | regex.VERSION1,
)
_CLITIC = regex.compile(r"(?ir)(?<=[^'])(?:n't|'(?:s|m|d|ll|re|ve|))$")  # matches from the end
_ACCENT_AS_APOSTROPHE = re.compile(r"(?i)(?<=\w)[´`](?=(?:s|m|d|t|ll|re|ve)\b)")
_DOUBLE_QUOTE = re.compile(r'\s*"')
_QUOTED = re.compile(r"(?i)'(?!(?:s|m|d|t|n|ll|re|ve)\b)\w")
_FUSED = {  # where each is split
    spelling(word.replace(" ", "")): word.index(" ")
    for word in ("can not", "gim me", "gon na", "got ta", "lem me", "wan na", "d 'ye", "more 'n")
    for spelling in (str.lower, str.capitalize, str.upper)
}


def sentence_spans(text: str, knows: Knows) -> list[Offsets]:
    """Where a text's sentences stand, without the white space around them."""
    spans = []
    for paragraph in PARAGRAPH.finditer(text):
        lines, offset, start = paragraph[0].rstrip(), paragraph.start(), 0
        for end in (*sentence_ends(lines, knows, goes_on=False), len(lines)):
            if start < end:
                spans.append((offset + end - len(lines[start:end].lstrip()), offset + end))
            start = end
    return spans


def sentence_ends(text: str, knows: Knows, goes_on: bool = True) -> Iterator[int]:
    """The offset after each stop that ends a sentence. `text` has no blank line.

    A stop at the very end counts only if the text `goes_on`, and whatever may come next.
    """
    start = 0
    for stop in _STOP.finditer(text):
        end, following = stop.end(), stop["following"]
        if following == "" and not goes_on:
            return
        if following is not None:
            last = text[max(stop.start() - _LONGEST_ABBREVIATION, start) : end].split()[-1]
            if last == "." and text.endswith(". .", start, end):
                last = "..."
            if not _is_boundary(last, following, knows):
                continue
            if last[0].isdigit() and _ITEM_NUMBER.fullmatch(text, start, end):
                continue
        yield (start := end)


def tokenize(sentence: str) -> list[str]:
    """A sentence's tokens, with quotation marks as NLTK spells them.

    >>> tokenize("They'll've paid €40 (see www.example.com/a?b=1).")
    ['They', "'ll", "'ve", 'paid', '€', '40', '(', 'see', 'www.example.com/a?b=1', ')', '.']
    """
    text = _straightened(sentence)
    body = text.rstrip().rstrip("\"')]}>» ")
    if body.endswith(".") and not body.endswith(".."):  # any other full stop is an abbreviation's
        text = f"{body[:-1]} .{text[len(body) :]}"
    tokens = []
    for chunk in text.split():
        if (chunk.isalnum() and chunk not in _FUSED) or chunk == ".":
            tokens.append(chunk)
        else:
            tokens += _split(chunk)
    return tokens


def token_spans(sentence: str, tokens: list[str], offset: int = 0) -> list[Offsets]:
    """Where each of the tokens from `tokenize` stands, if the sentence stands at `offset`."""
    text, spans, end = _straightened(sentence), [], 0
    for token in tokens:
        if token in ("``", "''") and _DOUBLE_QUOTE.match(text, end):
            token = '"'
        start = text.index(token, end)
        end = start + len(token)
        spans.append((offset + start, offset + end))
    return spans


def fine_spans(text: str, start: int, end: int) -> list[Offsets]:
    """Where the runs of letters, runs of digits and other characters of `text[start:end]` stand.

    In scripts that are written without spaces, such as Chinese and Thai, each letter is a token.

    >>> text = "aspirin/codeine 30mg 北京"
    >>> [text[start:end] for start, end in fine_spans(text, 0, len(text))]
    ['aspirin', '/', 'codeine', '30', 'mg', '北', '京']
    """
    return [match.span() for match in _FINE_TOKEN.finditer(text, start, end)]


def _straightened(text: str) -> str:
    if "´" in text or "`" in text:
        text = _ACCENT_AS_APOSTROPHE.sub("'", text)
    return text.replace("‘", "'").replace("’", "'").replace("“", '"').replace("”", '"')


def _split(chunk: str) -> list[str]:
    """The tokens between two spaces."""
    word, mark = chunk[:-1], chunk[-1]
    if mark in ",.?!:;)" and word.isalnum() and word not in _FUSED:  # for speed alone
        return [chunk] if mark == "." else [word, mark]
    if chunk.replace("-", "", 1).isalnum() and chunk not in _FUSED:  # likewise
        return [chunk]
    if chunk.replace("'", "", 1).isalnum():  # likewise
        return _split_word(chunk)
    tokens: list[str] = []
    for token in _TOKEN.findall(chunk):
        if token[0] == '"':
            tokens.append("``" if not tokens or tokens[-1] in "([{<``" else "''")
            tokens += token[1:]  # a stray accent
        elif "'" in token or token in _FUSED:
            tokens += _split_word(token)
        else:
            tokens.append(token)
    return tokens


def _split_word(word: str) -> list[str]:
    """Take off any single quotation marks and clitics."""
    if cut := _FUSED.get(word):
        return [word[:cut], word[cut:]]
    start, end, clitics = int(bool(_QUOTED.match(word))), len(word), []
    while clitic := _CLITIC.match(word, start, end):
        clitics.append(clitic[0])
        end = clitic.start()
    return [*word[:start], word[start:end], *reversed(clitics)]


def _is_boundary(last: str, following: str, knows: Knows) -> bool:
    """Whether a sentence ends between a word that has a stop at its end and the next word, if any.

    NLTK's sentence splitter needs a download to know abbreviations. The tagger knows many already.
    """
    last, following = last.lstrip(_OPENERS), following.lstrip(_OPENERS)
    if last[-1] not in ".?!" or last.endswith(".."):
        return bool(following) and not following[0].islower()  # "Why?" she asked.
    if last[-1] != "." or last == ".":
        return True
    word = last[:-1]
    if word in _LEADING:
        return False
    is_initials = _INITIALS.fullmatch(word) if "." in word else len(word) == 1 and word.isalpha()
    if is_initials or word in _TITLES:
        return bool(_STARTER.match(following))
    if following[:1].isupper():
        if word.islower() or _STARTER.match(following):
            return True
    elif not following[:1].isalpha() and word.lower() in _BEFORE_NUMBERS:
        return False
    if word.lower() in _ABBREVIATIONS:
        return False
    if word.istitle() and not following[:1].isupper():  # Mass. and Sat.
        return not knows(last)
    return not knows(last) or knows(word.lower())  # a plain word may have kept its stop by mistake
