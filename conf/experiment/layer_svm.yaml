# @package _global_
# An SVM for each disfluency type on each layer of wav2vec 2.0.
defaults:
  - override /split: kfold
  - override /model: wav2vec2_layers
  - override /task: layer_svm
  - override /augment: none

clips_per_speaker: null # null is all
