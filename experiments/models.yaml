title: The bundled models
about: >
  The two models that come with preblock, by grouped cross-validation. The teacher is fitted again
  in each fold, and no held-out episode or copy of one is trained on.
overrides: [corpus=sep28k, split=kfold]
sweeps:
  - name: Five folds
    overrides: ["experiment=accurate,stream"]
weights: [accurate, stream] # written beside the report
