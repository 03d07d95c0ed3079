_target_: preblock.protocols.fluency_svm.BagOfWordsSvm
words: 50
descriptors: null # source or system, of eGeMAPS's
