# Rated English, read aloud by learners.
_target_: preblock.corpora.speechocean762.read
root: ???
