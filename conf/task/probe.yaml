_target_: preblock.tasks.probe.ProbeTask
inverse_penalty: 1.0 # scikit-learn's C
