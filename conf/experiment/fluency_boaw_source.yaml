# @package _global_
# Perceived fluency: a bag of audio words over the source descriptors.
defaults:
  - fluency_boaw

task:
  descriptors: source
