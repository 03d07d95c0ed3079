defaults:
  - _self_
  - corpus: simulated
  - corpus@test_corpus: null
  - corpus@reference: null
  - split: episode
  - model: cnn
  - task: two_head
  - optimizer: adamw
  - augment: spec_augment
  - trainer: default
  - experiment: baseline
  - preset: full
  - optional preset/by_task@_global_: ${preset}_${task}
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

name: ${hydra:runtime.choices.experiment}
seed: 42
pairing: forward # or paper
batch_size: 128 # for each process
stopping:
  patience: 6
  min_positive_pairs: 50 # with fewer, validation AUC is noise and the last epoch is kept
init_from: null # stream, accurate or a run, whose weights to start from
recalibrate: false # with init_from: keep those weights, and fit only calibration and thresholds
shuffle_labels: false # a control: every AUC should fall to chance
resume: true # go on with an unfinished run of the same settings; false starts anew; or name a run
reuse: false # skip training if a finished run has the same settings and data
allow_unused: false # true in a sweep over experiments: a setting that one does not use is dropped
data:
  _target_: preblock.data.module.CorpusDataModule
  workers: null # processes that fetch batches ahead; by default 4 on a GPU and none on a CPU

hydra:
  job:
    chdir: false
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: mlruns/sweeps/${now:%Y%m%d-%H%M%S-%f}
  help:
    header: Train and evaluate a preblock experiment. Add -m to sweep over values.
