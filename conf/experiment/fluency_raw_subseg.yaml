# @package _global_
# Perceived fluency: a CNN on the waveform, with first filters of 2 ms.
defaults:
  - override /corpus: speechocean762
  - override /split: ten_folds
  - override /augment: none
  - override /model: subsegmental
  - override /task: waveform_cnn
  - override /optimizer: sgd

clips_per_speaker: null # null is all
batch_size: 64
trainer:
  max_epochs: 100 # it ends sooner, at a learning rate of 1e-6
