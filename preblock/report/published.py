"""The values in "Predicting Upcoming Stuttering Events from Three-Second Audio" (N. Kozak).

They come from SEP-28k under its own pairing and split.
"""

CLIPS = 20_131
TEST_AUC = {  # Tables I and IX
    "baseline": {"event": 0.651, "preblock": 0.575},
    "wav2vec2_probe": {"event": 0.709, "preblock": 0.552},
}
ABLATIONS = {  # Section V-J gives validation AUCs only
    "fgl": "0.539 against 0.546",
    "gru": "0.538",
    "concat": "below baseline",
    "focal": "0.506",
    "block_targeted": "block 0.527, as baseline",
}
BY_TYPE = {  # Tables II and IX
    "baseline": {
        "block": 0.593,
        "prolongation": 0.520,
        "sound_rep": 0.591,
        "word_rep": 0.480,
        "interjection": 0.429,
    },
    "wav2vec2_probe": {"block": 0.525, "sound_rep": 0.544},
}
BY_SHOW = {
    "StutterTalk": 0.628,
    "WomenWhoStutter": 0.557,
    "HeStutters": 0.558,
    "MyStutteringLife": 0.491,
}  # Table IV
CATCH_RATES = {
    "block": 0.78,
    "sound_rep": 0.77,
    "prolongation": 0.68,
    "interjection": 0.57,
}  # Section V-B
TAIL_CHANGE = {  # Table V, with 1,024 ms masked
    "event": -0.014,
    "preblock": -0.010,
    "preblock_block": -0.021,
    "preblock_prolongation": 0.022,
    "preblock_sound_rep": -0.043,
    "preblock_word_rep": -0.003,
    "preblock_interjection": -0.014,
}
CALIBRATION = {
    "raw": (0.241, 0.177),
    "Platt": (0.210, 0.010),
    "isotonic": (0.209, 0.014),
}  # V-F: Brier, ECE
CROSS_CORPUS = {  # Table III
    "children who stutter": {"event_auc": 0.674, "preblock_as_detector_auc": 0.655},
    "DisfluencySpeech": {"event_auc": 0.592, "preblock_as_detector_auc": 0.599},
    "LibriStutter": {"event_auc": 0.596, "preblock_as_detector_auc": 0.582},
}
