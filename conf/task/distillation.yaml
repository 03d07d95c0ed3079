defaults:
  - detection
  - _self_

_target_: preblock.tasks.detection.distillation.DistillationTask
thresholds: {frames: 0.4, now: 0.5}
muon_lr: 0.012
component_weight: 0.75
copies: # with no pretrained encoder, it needs more of what is no event
  read_speech: {varied: 1.5, between: 0.8}
  everyday_sound: {varied: 4, music: 1.7}
  stuttered_speech: {original: 1} # which the teacher labels
