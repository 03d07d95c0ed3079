_target_: preblock.tasks.soft_probe.SoftProbeTask
penalty: 1000.0 # on the weights of the frames' means; the inverse of scikit-learn's C
deviation_penalty: 15000.0
copies: # for each change, the copies made of a clip; see docs/models.md
  clips: {varied: 1, paused: 0.3, steady: 0.08}
  read_speech: {between: 0.12}
