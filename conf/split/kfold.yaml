# Grouped cross-validation. val_share is taken from the episodes that a fold does not test.
name: kfold
_target_: preblock.data.splits.k_fold
_partial_: true
seed: 42
folds: 5
val_share: 0.18
