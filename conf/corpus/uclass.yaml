# UCLASS: recordings, with any .phon transcripts and .syll.grid timings, at any depth.
_target_: preblock.corpora.uclass.read
root: ???
