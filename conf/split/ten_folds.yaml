# The fluency paper's protocol.
defaults:
  - kfold

folds: 10
