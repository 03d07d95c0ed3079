# @package _global_
small: true
task:
  windows_per_epoch: 2000
trainer:
  max_epochs: 5
