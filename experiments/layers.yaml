title: Disfluency by wav2vec 2.0 layer
about: An SVM for each type and layer, in five folds that share no episode.
overrides: [corpus=sep28k]
sweeps:
  - name: Five folds
    overrides: [experiment=layer_svm]
