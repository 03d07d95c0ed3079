# @package _global_
# Logistic regression on the pitch, jitter, shimmer and energy of the last 500 ms.
defaults:
  - override /model: prosody
  - override /task: probe
  - override /augment: none
