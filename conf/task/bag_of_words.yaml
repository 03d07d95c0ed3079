_target_: preblock.tasks.fluency.svm.BagOfWordsSvm
words: 50
descriptors: null # source or system, of eGeMAPS's
