# Synthetic speech; needs no download. The dials are explained in docs/corpora.md.
_target_: preblock.corpora.simulator.read
root: null # a folder that the simulator wrote before
layout: null # sep28k, timestamped or textgrids; by default, what the experiment needs
episodes: 80
clips_per_episode: 20
speakers_per_episode: 1
event_rate: 0.35
rate_spread: 0.3
precursor_strength: 1.0
precursor_lead_s: 2.8
seed: 0
