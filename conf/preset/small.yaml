# @package _global_
# What fits two cores. The task's file in by_task/ has the settings, and makes this true.
small: false
