# @package _global_
# The paper's two-head CNN and recipe, which are the defaults of every group.
