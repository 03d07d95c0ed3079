# @package _global_
# The preblock head learns the next clip's block label.
task:
  target: preblock_block
