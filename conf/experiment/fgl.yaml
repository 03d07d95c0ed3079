# @package _global_
# Future-guided learning: distil the baseline's event head, on the target clip, into preblock.
task:
  _target_: preblock.tasks.future_guided.FutureGuidedTask
  temperature: 3.0
  alpha: 0.5
