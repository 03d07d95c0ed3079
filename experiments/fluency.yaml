title: The perceived-fluency paper's Table 2
about: Every system in ten speaker-disjoint folds, with every window.
sweeps:
  - name: &fluency Perceived fluency
    overrides: ["experiment=fluency_functionals,fluency_boaw,fluency_boaw_source,fluency_boaw_system"]
  - name: *fluency
    overrides: ["experiment=fluency_raw_subseg,fluency_raw_seg,fluency_zff_subseg,fluency_zff_seg"]
  - name: *fluency
    overrides: ["experiment=fluency_boaw_wav2vec2,fluency_artic"]
