"""Who speaks, and what they say. No voice and no sentence is used twice."""

from collections.abc import Iterator

import numpy as np

from preblock.corpora.simulator.espeak import Voice

# espeak-ng's variants, less the robots, whispers and echoes.
VARIANTS = """
    Alex Alicia Andrea Andy Annie AnxiousAndy Denis Diogo Gene Gene2 Henrique Hugo Jacky Lee Marco
    Mario Michael Mike Nguyen Reed Storm adam anika antonio aunty belinda benjamin boris caleb croak
    david ed edward edward2 f1 f2 f3 f4 f5 grandma grandpa gustave ian iven iven2 iven3 iven4 john
    kaukovalta klatt klatt2 klatt3 klatt4 klatt5 linda m1 m2 m3 m4 m5 m6 m7 m8 marcelo max michel
    miguel mike2 norbert pablo paul pedro quincy rob robert sandro shelby steph steph2 steph3 travis
    victor zac
"""
ACCENTS = "en-US en en-GB-x-rp en-GB-scotland en-US-nyc en-029 en-GB-x-gbclan"

OPENERS = "today|last week|later|on Monday|next day|once|at noon|this spring|at first|by then"
SUBJECTS = "we|they|my sister|the baker|our teacher|a doctor|his friend|the driver|her boss|people"
VERBS = "found|painted|carried|sold|wanted|moved|bought|dropped|cleaned|borrowed|made|packed|kept"
ADJECTIVES = "small|green|heavy|broken|cheap|yellow|new|long|plain|round|soft|dusty|purple|tall"
OBJECTS = "table|basket|lamp|kettle|ladder|pillow|radio|jacket|mirror|bottle|carpet|box|camera"
PLACES = "next door|near the park|for my party|by the river|in town|after lunch|at work|down south"
SLOTS = (OPENERS, SUBJECTS, VERBS, "the|a|that|my|one", ADJECTIVES, OBJECTS, PLACES)


def voices(rng: np.random.Generator) -> Iterator[Voice]:
    """Every variant once, before any returns with another accent, pitch and rate."""
    variants, accents = rng.permutation(VARIANTS.split()), ACCENTS.split()
    for turn in range(2 * len(accents)):
        for index, variant in enumerate(variants):
            accent = accents[(index + turn) % len(accents)]
            yield Voice(
                f"{accent}+{variant}", int(rng.integers(150, 205)), int(rng.integers(30, 70))
            )


def sentences(rng: np.random.Generator) -> Iterator[list[str]]:
    choices = [slot.split("|") for slot in SLOTS]
    used: set[str] = set()
    while True:
        sentence = " ".join(options[rng.integers(len(options))] for options in choices)
        if sentence not in used:
            used.add(sentence)
            yield sentence.split()


def false_start(rng: np.random.Generator) -> list[str]:
    return ["the", str(rng.choice(OBJECTS.split("|"))), "no"]
