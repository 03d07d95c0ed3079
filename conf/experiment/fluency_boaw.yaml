# @package _global_
# Perceived fluency: a bag of audio words over all of eGeMAPS's descriptors.
defaults:
  - override /corpus: speechocean762
  - override /split: ten_folds
  - override /augment: none
  - override /model: egemaps
  - override /task: bag_of_words

clips_per_speaker: null # null is all
