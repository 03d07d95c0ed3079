# @package _global_
small: true
task:
  windows_per_epoch: 6000
  test_windows: 12
optimizer: # in so few steps, SGD does not leave chance
  _target_: torch.optim.Adam
  lr: 3.0e-4
trainer:
  max_epochs: 4
