# Fluent synthetic speech with phone alignments.
_target_: preblock.corpora.simulator.read
root: null
layout: textgrids
episodes: 40 # speakers
clips_per_episode: 3
seed: 0
