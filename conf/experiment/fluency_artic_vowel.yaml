# @package _global_
# Perceived fluency: one CNN, pretrained on vowel.
defaults:
  - fluency_artic

task:
  categories: [vowel]
