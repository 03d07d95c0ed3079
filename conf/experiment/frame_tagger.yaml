# @package _global_
# Whisper's encoder gives each 20 ms four flags, by the text tagger's recipe.
defaults:
  - text_tagger
  - override /model: whisper_tagger
  - override /task: frame_tagger
