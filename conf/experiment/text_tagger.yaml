# @package _global_
# BERT gives each word four flags, by the Timestamped paper's recipe.
defaults:
  - override /model: bert
  - override /task: text_tagger
  - override /optimizer: adam
  - override /augment: none

clips_per_speaker: null # null is all
batch_size: 64
stopping:
  patience: 5 # validations without a better unweighted recall
trainer:
  max_epochs: 15
hydra:
  sweeper:
    params: # what -m sweeps over
      optimizer.lr: 1e-4,5e-5,1e-5
      seed: 42,43,44
