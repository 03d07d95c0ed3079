# @package _global_
# Each experiment's own recipe.
