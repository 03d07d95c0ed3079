# @package _global_
# Goodness of pronunciation, from a linear phone head on wav2vec 2.0's convolutional features.
defaults:
  - override /corpus: speechocean762
  - override /corpus@reference: simulated_phones
  - override /split: published
  - override /model: wav2vec2_frames
  - override /task: gop
  - override /augment: none

clips_per_speaker: null # null is all
batch_size: 8
model:
  front_end:
    layer: 0
optimizer:
  lr: 1.0e-3
trainer:
  max_epochs: 4
