# Folds that share no speaker and no stretch of sound, of about as many clips each.
name: speaker
_target_: preblock.data.splits.by_speaker
_partial_: true
seed: 42
folds: 5
val_share: 0.18
