# @package _global_
# Perceived fluency: a bag of audio words over the system descriptors.
defaults:
  - fluency_boaw

task:
  descriptors: system
