# @package _global_
# Three clips as one 9 s spectrogram through the same CNN.
model:
  clips: 3
