# Audio with phone alignments, as Common Phone and the Montreal aligner give them.
_target_: preblock.corpora.textgrids.read
root: ???
