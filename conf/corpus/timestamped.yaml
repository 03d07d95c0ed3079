# FluencyBank Timestamped.
_target_: preblock.corpora.timestamped.read
root: ???
