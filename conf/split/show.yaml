# Leave one show out, for each show that has audio.
name: show
_target_: preblock.data.splits.by_show
_partial_: true
seed: 42
val_share: 0.18
