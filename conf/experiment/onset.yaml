# @package _global_
# The causal network warns of events whose true onsets are known.
defaults:
  - override /model: causal
  - override /task: onset
  - override /augment: none

clips_per_speaker: null # null is all
batch_size: 64
optimizer:
  lr: 1.0e-3
  weight_decay: 0.05
