# Synthetic speech in FluencyBank Timestamped's layout.
_target_: preblock.corpora.simulator.read
root: null
layout: timestamped
episodes: 80 # speakers
clips_per_episode: 20
seed: 0
