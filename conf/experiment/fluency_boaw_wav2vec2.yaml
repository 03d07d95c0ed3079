# @package _global_
# Perceived fluency: a bag of audio words over wav2vec 2.0 frames.
defaults:
  - fluency_boaw
  - override /model: wav2vec2_frames
