# The Kassel State of Fluency corpus.
_target_: preblock.corpora.ksof.read
root: ???
min_votes: 2 # of three annotators
