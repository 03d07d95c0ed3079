_target_: preblock.tasks.fluency.svm.FunctionalsSvm
