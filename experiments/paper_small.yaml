title: The prediction paper's study, with a small CNN
about: >
  The study `paper` for a slow computer: the CNN has 33,202 parameters in place of 616,162, and
  trains for 20 epochs with batches of 32 at a rate of 0.002. It is not the paper's model.
overrides: [corpus=sep28k, trainer.max_epochs=20, batch_size=32, optimizer.lr=2e-3]
sweeps:
  - name: The paper's pairing
    overrides:
      - experiment=baseline,fgl,concat,focal,block_targeted
      - &small model.network.widths=[[8],[16],[32],[64]]
      - seed=42,43,44
      - pairing=paper
  - name: The paper's pairing
    overrides:
      - experiment=gru
      - model.network.encoder.widths=[[8],[16],[32],[64]]
      - seed=42,43,44
      - pairing=paper
  - name: Forward pairing
    overrides: [*small, split=kfold]
  - name: The paper's pairing
    overrides: ["experiment=prosody_probe,wav2vec2_probe", pairing=paper]
  - name: Forward pairing
    overrides: ["experiment=prosody_probe,wav2vec2_probe", split=kfold]
