# @package _global_
# Perceived fluency: fluency_raw_seg on the zero-frequency-filtered signal.
defaults:
  - fluency_raw_seg

model:
  front_end:
    zero_frequency_filter: true
