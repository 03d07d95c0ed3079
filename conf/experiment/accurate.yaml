# @package _global_
# For recordings: linear heads on a frozen Whisper encoder.
defaults:
  - override /model: whisper
  - override /task: soft_probe
  - override /augment: none

read_speech: null # speechocean762's folder: more speech to train on, and to count false events in
robustness_clips: 500 # also scored through worse microphones
