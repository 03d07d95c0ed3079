_target_: preblock.corpora.sep28k.read
name: sep28k
root: ???
min_votes: 2 # of three annotators
