_target_: preblock.tasks.fluency.cnn.FluencyCnn
categories: [] # to pretrain on: manner, place, height, vowel
windows_per_epoch: null # as many as there are
test_windows: null # of an utterance; null is all
