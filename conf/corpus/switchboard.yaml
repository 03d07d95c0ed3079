# The folder with transcripts.csv and wav/.
_target_: preblock.corpora.switchboard.read
root: ???
