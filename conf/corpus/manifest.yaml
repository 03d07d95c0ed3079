_target_: preblock.corpora.manifest.read
root: ??? # the CSV, or its folder
min_votes: null # set it if the label columns count votes
counts: false # true if they count events
lowest_level: 1 # ratings up to it make the first of five levels
