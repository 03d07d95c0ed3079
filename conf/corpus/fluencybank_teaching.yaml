# CHAT transcripts and their media.
_target_: preblock.corpora.chat.read
root: ???
