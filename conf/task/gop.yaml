_target_: preblock.tasks.pronunciation.gop.Gop
supervision: text # by CTC; or alignments, frame by frame
best_share: 0.4 # of the training speakers, who join the reference speech
lexicon: null # a file of words and their phones; by default CMUdict
