_target_: preblock.corpora.manifest.read
root: ??? # the CSV, or its folder
min_votes: null # set it if the label columns count votes
