"""The fluency codes on a CHAT main tier. pylangacq cleans them out of its words."""

import re
from collections import Counter
from dataclasses import dataclass, field

from preblock.corpora.words import Said
from preblock.errors import PreblockError

TOKEN = re.compile(r"\x15[^\x15]*\x15|\[[^\[\]]*\]|\+[^\s\[]*|[<>\[\]]|[^\s<>\[\]\x15]+")
PAUSE = re.compile(r"\([\d:]*\.[\d.]*\)")
REPEATED_SEGMENT = re.compile("↫([^↫]*)↫")
TIMES_SAID = re.compile(r"\[x\s*(\d{1,2})\]")
RETRACINGS = ("[/]", "[//]", "[///]", "[/-]", "[/?]")
NON_WORDS = {"&-": ["fp"], "&+": ["pw", "rv"]}  # as the Timestamped paper flags them
UNINTELLIGIBLE = ("xxx", "yyy", "www")


@dataclass
class Reading:
    codes: Counter[str] = field(default_factory=Counter)
    words: list[str] = field(default_factory=list)  # as meant: retraced words are not among them
    repeated: list[tuple[str, int]] = field(default_factory=list)  # single words, and extra times
    said: list[Said] = field(default_factory=list)  # as spoken


def read_tier(tier: str) -> Reading:
    reading, opened = Reading(), list[tuple[int, int]]()
    words, said = reading.words, reading.said
    scope, said_scope = 0, 0  # a bracketed code applies to words[scope:] and said[said_scope:]
    last_repeat: tuple[int, list[str]] | None = None
    for token in TOKEN.findall(PAUSE.sub(r" \g<0> ", tier.replace("\u2019", "'"))):
        if token == "<":
            opened.append((len(words), len(said)))
        elif token in ("[", "]") or (token == ">" and not opened):
            raise PreblockError(f"a {token} has no partner")
        elif token == ">":
            scope, said_scope = opened.pop()
        elif token == "[/]" and words[scope:]:
            # "I [/] I [/] I" is one repetition, of two units.
            _add_repeat(reading, words[scope:], 1, goes_on=last_repeat == (scope, words[scope:]))
            last_repeat = scope, words[scope:]
        elif (times := TIMES_SAID.fullmatch(token)) and words[scope:]:
            _add_repeat(reading, words[scope:], int(times[1]) - 1, goes_on=False)
            extra = [each.flagged("rp") for each in said[said_scope:] if not each.flags]
            said[said_scope:said_scope] = extra * (int(times[1]) - 1)
        elif token == "[//]":
            reading.codes["revision"] += 1
        elif PAUSE.fullmatch(token):
            reading.codes["pause"] += 1
        elif token[0] not in "[+\x15" and token != ",":
            scope, said_scope = len(words), len(said)
            _add_word(reading, token)
        if token in RETRACINGS:
            del words[scope:]
            flag = "rp" if token == "[/]" else "rv"
            said[said_scope:] = [e if e.flags else e.flagged(flag) for e in said[said_scope:]]
    if opened:
        raise PreblockError("a < has no partner")
    return reading


def _add_repeat(reading: Reading, words: list[str], units: int, goes_on: bool) -> None:
    if len(words) > 1:
        reading.codes["phrase_rep"] += not goes_on
    elif units > 0:
        reading.repeated.append((words[0], units + (reading.repeated.pop()[1] if goes_on else 0)))


def _add_word(reading: Reading, token: str) -> None:
    if re.match(r"&[=*{}]|0", token):  # an act, another's word, or a word that was left out
        return
    token, codes = token.partition("@")[0], reading.codes  # the colon of @s:eng is no prolongation
    if token.count("↫") % 2:
        raise PreblockError("a ↫ has no partner")
    segments = REPEATED_SEGMENT.findall(token)
    codes["part_word_rep"] += len(segments)
    codes["part_word_rep_units"] += sum(segment.strip("-").count("-") + 1 for segment in segments)
    codes["prolongation"] += len(re.findall(r"[^\s:]:", token))
    codes["block"] += token.count("≠") + token.startswith("^")  # the older code for a block
    codes["broken_word"] += token[1:].count("^")
    codes["fragment"] += token.startswith("&+")
    codes["filled_pause"] += token.startswith("&-")
    word = re.sub(r"[^\w'+-]", "", REPEATED_SEGMENT.sub("", token)).lower()
    units = [unit for segment in segments for unit in re.findall(r"[\w']+", segment.lower())]
    reading.said += [Said(unit).flagged("pw", "rp") for unit in units]
    if not re.search(r"\w", word) or word in UNINTELLIGIBLE:
        return
    if token[:1] != "&":
        reading.words.append(word)
        reading.said.append(Said(word))
    elif flags := NON_WORDS.get(token[:2]):
        reading.said.append(Said(word[1:]).flagged(*flags))
