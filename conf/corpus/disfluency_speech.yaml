_target_: preblock.corpora.disfluency_speech.read
root: ???
