# @package _global_
small: true
clips_per_speaker: 3
optimizer:
  lr: 3.0e-3
trainer:
  max_epochs: 30 # with so little speech, four would not converge
