# @package _global_
# Whisper against what the speaker meant to say.
defaults:
  - override /model: whisper_asr
  - override /task: intended_asr
  - override /augment: none

clips_per_speaker: null # null is all
