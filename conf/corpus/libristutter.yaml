_target_: preblock.corpora.libristutter.read
root: ???
