# @package _global_
# Logistic regression on frozen, mean-pooled wav2vec 2.0.
defaults:
  - override /model: wav2vec2
  - override /task: probe
  - override /augment: none
