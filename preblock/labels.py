"""The names of what is labelled and scored."""

TYPES = ("block", "prolongation", "sound_rep", "word_rep", "interjection")
EVENT_TYPES = TYPES[:3]  # word repetitions and fillers are common in all speech
HEADS = ("event", "preblock")
UPCOMING = tuple(f"preblock_{name}" for name in TYPES)
