_target_: preblock.tasks.pronunciation.assess.Assess
supervision: text # by CTC; or alignments, frame by frame
best_share: 0.4 # of the training speakers, who join the reference speech
lexicon: null # a file of words and their phones; by default CMUdict
penalty: 8000.0 # of the ridge regression
passage_penalty: 2000.0 # of the one that corrects it for several sentences
