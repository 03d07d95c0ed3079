"""Rules that find the disfluent words of an English text. In doubt, they keep a word."""

import re
from collections.abc import Sequence

FILLER = re.compile(r"u+[hm]+|e+rm*|a+h+|e+h+m*|h+m+|m{2,}h?")
NUMBERS = re.compile(
    r"\d.*|oh|zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|"
    r"(twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million|[b-hj-z]"
)
MEANT_TWICE = "very really so too had that no yes bye ha many far long night knock well there now"
SHORT_WORDS = (
    "a i am an as at be by do go he hi if in is it me my no of oh ok on or ox pa so to up us we "
    "cry dry fly fry shy sky spy try why gym mr mrs ms dr tv"
)
PREFIXES = ("re", "de", "co", "ex", "pre")  # as in re-read
EDITING_TERMS = (("i", "mean"), ("or", "rather"), ("no", "wait"), ("sorry",), ("no",))
# After one of these, what looks like an editing term is part of the sentence.
LEADS_ON = "am i'm is was are we're were be so very really say said says feel felt what but and"
LONGEST_REPEAT, LONGEST_REVISED = 8, 4


def bare(word: str) -> str:
    """In lower case, without the punctuation around it."""
    return re.sub(r"^\W+|\W+$", "", word.lower().replace("\u2019", "'"))


def split_attempts(word: str, before: Sequence[str]) -> list[str]:
    """Split "b-b-ball", and the restart in "will be-will be"; keep "re-read" and "so-so"."""
    if len(trailing_off := re.split(r"(?<=\w\.\.\.)(?=\w)", word)) > 1:
        return [each for part in trailing_off for each in split_attempts(part, before)]
    *attempts, last = word.split("-")
    recent = [bare(each) for each in before[-2:] if not _ends_sentence(each)]
    if len(attempts) == 1 and attempts[0].isalpha() and bare(last) in recent:
        return [f"{attempts[0]},", last]
    starts = [bare(each) for each in attempts]
    is_stuck = len(starts) > 1 and starts[0] == starts[1]
    if not starts or not all(starts) or not (is_stuck or all(map(bare(last).startswith, starts))):
        return [word]
    is_word = starts[0] in PREFIXES or starts[0] == bare(last) != "i" or word == "T-test"
    if (len(starts) == 1 and is_word) or starts[0].isdigit():
        return [word]
    return [f"{each}-" for each in attempts] + [last] * bool(last)


def tag(words: Sequence[str]) -> list[set[str]]:
    """For each word, those of fp, rp, rv and pw that it seems to be."""
    texts = [bare(word) for word in words]
    flags = [
        {"fp"} if FILLER.fullmatch(text) and not (word.isupper() and len(text) > 1) else set()
        for word, text in zip(words, texts, strict=True)
    ]
    for find in (_partial_words, _repetitions, _revisions, _repetitions):
        left = [at for at, found in enumerate(flags) if texts[at] and not found]
        for at, found in find([words[at] for at in left], [texts[at] for at in left]).items():
            flags[left[at]].update(found)
    return flags


def _partial_words(words: list[str], texts: list[str]) -> dict[int, tuple[str, ...]]:
    found, whole = dict[int, tuple[str, ...]](), ""  # the next word that was said whole
    for at in reversed(range(len(words))):
        text, cut = texts[at], words[at].rstrip(",").endswith("-")
        again = text in texts[max(0, at - 1) : at] or (at + 1 in found and text == texts[at + 1])
        no_word = text not in SHORT_WORDS.split() and (
            len(text) < 3 or not re.search("[aeiouy]", text)
        )
        is_letter = words[at].isupper() and not again  # vitamin C contains
        if not text.isalpha() or text == whole or _ends_sentence(words[at]):
            whole = text
        elif whole.startswith(text) and (cut or (no_word and not is_letter)):
            found[at] = ("pw", "rp")
        elif cut and whole not in ("and", "or", "to"):  # pre- and post-war
            found[at] = ("pw", "rv")
        else:
            whole = text
    return found


def _repetitions(words: list[str], texts: list[str]) -> dict[int, tuple[str, ...]]:
    found, at = dict[int, tuple[str, ...]](), 0
    while at < len(texts):
        for size in range(1, LONGEST_REPEAT + 1):
            unit, times = texts[at : at + size], 1
            while texts[at + times * size : at + (times + 1) * size] == unit:
                times += 1
            after = texts[at + times * size : at + times * size + 1]
            is_chain = unit[1:] in (["and"], ["after"]) and after == unit[:1]  # on and on and on
            if is_chain:
                at += times * size - 1
                break
            if times > 1 and not _is_meant(words[max(0, at - 1) : at + size], unit, times):
                found |= dict.fromkeys(range(at, at + (times - 1) * size), ("rp",))
                at += (times - 1) * size - 1
                break
        at += 1
    return found


def _is_meant(words: list[str], unit: list[str], times: int) -> bool:
    """`words` are the first saying of `unit`, and the word before it."""
    if all(NUMBERS.fullmatch(text) for text in unit):
        return True
    if times > 2:
        return False
    closes_clause = (
        len(words) > len(unit) and words[-1].endswith(",") and not _ends_sentence(words[0])
    )
    if len(unit) == 1 and (unit[0] in MEANT_TWICE.split() or unit[0] == "her"):
        return True
    if unit in (["it"], ["you"]) and closes_clause:  # I saw it, it was red
        return True
    return len(unit) < 3 and _ends_sentence(words[-1])


def _revisions(words: list[str], texts: list[str]) -> dict[int, tuple[str, ...]]:
    """An editing term, after which the speaker goes back to a word that they have just said."""
    found = dict[int, tuple[str, ...]]()
    for at in range(1, len(texts)):
        term = next(
            (each for each in EDITING_TERMS if tuple(texts[at : at + len(each)]) == each), ()
        )
        if not term or at + len(term) == len(texts) or texts[at - 1] in LEADS_ON.split():
            continue
        for start in reversed(range(max(0, at - LONGEST_REVISED), at)):
            if _ends_sentence(words[start]):
                break
            if texts[start] == texts[at + len(term)] and (start < at - 1 or term != ("no",)):
                found |= dict.fromkeys(range(start, at + len(term)), ("rv",))
                break
    return found


def _ends_sentence(word: str) -> bool:
    return word.endswith((".", "?", "!")) and not word.endswith("..")
