# @package _global_
# A bidirectional GRU over the frozen baseline's embeddings of three consecutive clips.
defaults:
  - override /model: gru

task:
  _target_: preblock.tasks.frozen_history.FrozenHistoryTask
