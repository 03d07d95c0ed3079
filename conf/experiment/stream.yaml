# @package _global_
# For live use: a small causal network, distilled from the model of experiment=accurate.
defaults:
  - /model@teacher.model: whisper
  - /task@teacher.task: soft_probe
  - override /model: causal
  - override /task: distillation
  - override /augment: other_voice

read_speech: null # speechocean762's folder: more speech to train on, and to count false events in
robustness_clips: 500 # also scored through worse microphones
continue_last_fold: true # after cross-validation, the fit on everything starts from it
batch_size: 32
stopping:
  patience: null # the schedule always runs to its end
optimizer:
  lr: 3.0e-3
  weight_decay: 0.05
trainer:
  max_epochs: 30
