_target_: preblock.protocols.fluency_svm.FunctionalsSvm
