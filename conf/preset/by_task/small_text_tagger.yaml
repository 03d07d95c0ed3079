# @package _global_
small: true
clips_per_speaker: 10
batch_size: 16
model:
  network:
    hub_id: sentence-transformers/all-MiniLM-L6-v2 # a BERT of six narrow layers
task:
  validate_every_steps: 50
optimizer:
  lr: 3.0e-4
trainer:
  max_epochs: 6
hydra:
  sweeper:
    params: null
