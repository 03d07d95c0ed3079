# @package _global_
small: true
clips_per_speaker: 3
batch_size: 2
model:
  network:
    hub_id: openai/whisper-tiny
task:
  validate_every_steps: 85
optimizer:
  lr: 1.0e-4
trainer:
  max_epochs: 2
hydra:
  sweeper:
    params: null
