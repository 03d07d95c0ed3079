# The paper's split: 70/15/15 by episode, stratified by event-rate quartile.
name: episode
_target_: preblock.data.splits.by_episode
_partial_: true
seed: 42
val_share: 0.15
test_share: 0.15
