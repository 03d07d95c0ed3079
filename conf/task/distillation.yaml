defaults:
  - detection
  - _self_

_target_: preblock.tasks.detection.distillation.DistillationTask
thresholds: {frames: 0.3, now: 0.3}
muon_lr: 0.012
component_weight: 0.75
copies:
  stuttered_speech: {original: 1} # which the teacher labels
