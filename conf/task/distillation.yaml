_target_: preblock.tasks.distillation.DistillationTask
preblock_weight: 0.5
label_weight: 0.5
frame_weight: 0.5
tuning: {lr_share: 0.1, label_weight: 2.0} # with init_from
copies: # for each change, the copies made of a clip; see docs/models.md
  clips: {varied: 1, spliced: 1, paused: 0.3, steady: 0.08}
  read_speech: {varied: 0.4, spliced: 0.4, between: 0.12}
