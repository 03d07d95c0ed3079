# @package _global_
# Perceived fluency: a CNN on the waveform, with first filters of 20 ms.
defaults:
  - fluency_raw_subseg
  - override /model: segmental
