_target_: preblock.corpora.sep28k.read
name: fluencybank
root: ???
min_votes: 2 # of three annotators
