_target_: preblock.tasks.two_head.TwoHeadTask
target: preblock # the label that the preblock head learns
preblock_weight: 2.0
preblock_loss:
  _target_: preblock.tasks.losses.BalancedBce
balanced_sampler: false
