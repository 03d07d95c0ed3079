# The corpus's own split. val_share is taken from its training speakers if it has no validation part.
name: published
_target_: preblock.data.splits.published
_partial_: true
seed: 42
val_share: 0.18
