# @package _global_
# Perceived fluency: four CNNs pretrained on articulation, and their average.
defaults:
  - fluency_raw_subseg
  - override /model: articulatory
  - override /corpus@reference: simulated_phones

task:
  categories: [manner, place, height, vowel]
