# @package _global_
# For live use: a small causal network, distilled from the model of experiment=accurate.
defaults:
  - /model@teacher.model: whisper
  - override /model: causal
  - override /task: distillation
  - override /augment: none

# Folders of more sound. Some of each is trained on, and the rest tests; see docs/models.md.
read_speech: null # LibriSpeech
everyday_sound: null # ESC-10
stuttered_speech: null # UCLASS
robustness_clips: 300 # also scored through worse rooms, microphones and lines
fit_on_all: false # even where the split has one fold
stopping:
  patience: null # the schedule always runs to its end
batch_size: 40
optimizer:
  lr: 3.0e-3
  weight_decay: 0.05
trainer:
  max_epochs: 10
teacher:
  epochs: 3
  lr: 1.0e-3
