# @package _global_
# Perceived fluency: one CNN, pretrained on manner.
defaults:
  - fluency_artic

task:
  categories: [manner]
