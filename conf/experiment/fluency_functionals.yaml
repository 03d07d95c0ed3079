# @package _global_
# Perceived fluency: eGeMAPS functionals and a linear SVM.
defaults:
  - override /corpus: speechocean762
  - override /split: ten_folds
  - override /augment: none
  - override /model: egemaps
  - override /task: functionals_svm

clips_per_speaker: null # null is all
model:
  front_end:
    functionals: true
