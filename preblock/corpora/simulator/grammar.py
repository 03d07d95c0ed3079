"""Varied sentences, for corpora whose words matter. Some repeat a word and mean to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

SLOTS = {
    "who": "I|we|they|you|she|he|my sister|the baker|our teacher|the doctor|his friend|the driver|"
    "her uncle|my neighbor|the children|your cousin|the manager|a stranger|the nurse|my father|"
    "the students|our coach|the farmer|that boy|the judge|my daughter|the pilot|a young couple",
    "did": "found|painted|carried|sold|wanted|moved|bought|dropped|cleaned|borrowed|made|packed|"
    "kept|ordered|washed|fixed|opened|measured|noticed|chose|hid|checked|returned|lost|enjoyed|"
    "shared|showed us|gave away|picked up|looked at|asked for|thought about",
    "do": "find|paint|carry|sell|move|buy|clean|borrow|pack|keep|order|wash|fix|open|measure|"
    "choose|check|return|share|use|bring|take|replace|deliver|avoid|push|watch",
    "the": "the|that|this|my|our|your|his|her|another|the same",
    "kind": "small|green|heavy|broken|cheap|yellow|new|long|plain|round|soft|dusty|purple|tall|"
    "wooden|beautiful|strange|orange|noisy|thin|smooth|usual|large|shiny|brown|famous|good",
    "thing": "table|basket|lamp|kettle|ladder|pillow|radio|jacket|mirror|bottle|carpet|box|camera|"
    "picture|computer|bicycle|window|letter|guitar|toy|chair|book|television|shoe|umbrella|"
    "ticket|blanket|telephone|treasure|engine|sandwich|coin|flower|knife|map|brush|van|clock",
    "where": "next door|near the park|by the river|in town|at work|in the garden|at the station|"
    "behind the house|on the train|in the kitchen|at school|across the bridge|in the garage|"
    "under the stairs|at the market|outside the library|on the beach|in the village",
    "when": "today|last week|on Monday|on Thursday|yesterday|this spring|after lunch|last night|"
    "in January|this morning|before breakfast|last summer|on the weekend|during the storm",
    "soon": "tomorrow|next week|tonight|on Friday|in the evening|after dinner|next year|right now",
    "feel": "happy|tired|nervous|proud|busy|hungry|calm|angry|careful|lucky|surprised|worried",
    "digit": "one|two|two|three|five|five|seven|nine",
    "link": "and|but|because|so|although|and then",
}
TEMPLATES = (
    "{when} {who} {did} {the} {kind} {thing} {where}",
    "{who} {did} {the} {thing} {link} {who} {did} {the} {kind} {thing}",
    "{who} will {do} {the} {kind} {thing} {soon}",
    "could {who} {do} {the} {thing} {where} {soon}",
    "{who} felt {feel} {when} {link} {who} {did} {the} {thing}",
    "I think {who} should {do} {the} {thing} {where}",
    "it was hard to {do} {the} {kind} {thing} {when}",
    "{who} had no time to {do} {the} {thing} {where}",
    "please {do} {the} {thing} in room {digit} {digit} {digit} {soon}",
    "{who} seemed very very {feel} {where} {when}",
    "{who} said that {who} had never seen {the} {kind} {thing} {where}",
    "if {who} can {do} {the} {thing} {soon} {who} will be {feel}",
    "there was no {kind} {thing} {where} {when}",
    "{who} did not know why {who} {did} {the} {thing}",
)


class Word(NamedTuple):
    text: str
    slot: str  # that it opens; empty for a fixed word or a later one of its slot


def sentences(rng: np.random.Generator) -> Iterator[list[Word]]:
    """None comes twice."""
    used: set[tuple[Word, ...]] = set()
    while True:
        words: list[Word] = []
        for token in str(rng.choice(TEMPLATES)).split():
            slot = found[1] if (found := re.fullmatch(r"\{(\w+)\}", token)) else ""
            first, *rest = filling(slot, rng) if slot else [token]
            words += [Word(first, slot), *(Word(each, "") for each in rest)]
        if tuple(words) not in used:
            used.add(tuple(words))
            yield words


def filling(slot: str, rng: np.random.Generator) -> list[str]:
    return str(rng.choice(SLOTS[slot].split("|"))).split()
