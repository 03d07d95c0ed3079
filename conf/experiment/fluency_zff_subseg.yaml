# @package _global_
# Perceived fluency: fluency_raw_subseg on the zero-frequency-filtered signal.
defaults:
  - fluency_raw_subseg

model:
  front_end:
    zero_frequency_filter: true
