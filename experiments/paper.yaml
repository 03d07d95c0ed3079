title: The prediction paper's study
about: >
  The CNN, its five ablations and two probes under the paper's pairing and split, then the baseline
  and the probes on targets that really lie ahead, by five-fold cross-validation.
overrides: [corpus=sep28k]
sweeps:
  - name: The paper's pairing
    overrides: ["experiment=baseline,fgl,gru,concat,focal,block_targeted", "seed=42,43,44", pairing=paper]
  - name: The paper's pairing
    overrides: ["experiment=wav2vec2_probe,prosody_probe", pairing=paper]
  - name: Forward pairing
    overrides: ["experiment=baseline,wav2vec2_probe,prosody_probe", split=kfold]
