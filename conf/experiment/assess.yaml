# @package _global_
# The heads of `preblock assess`, on the encoder of `accurate`.
defaults:
  - gop_whisper
  - override /task: assess

fit_on_all: true # after the test, fit once more on every speaker
