# @package _global_
# Perceived fluency: one CNN, pretrained on place.
defaults:
  - fluency_artic

task:
  categories: [place]
