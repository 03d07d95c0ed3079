# @package _global_
small: true
task:
  windows_per_epoch: 2500
  test_windows: 8
trainer:
  max_epochs: 6
