# For an experiment that names a task of your own.
_target_: ???
