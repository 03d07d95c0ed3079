# @package _global_
# Perceived fluency: one CNN, pretrained on height.
defaults:
  - fluency_artic

task:
  categories: [height]
