clips: 1
hop_s: 0.25 # between decisions
front_end:
  _target_: preblock.models.spectrum.UnpaddedLogMel
  hop_samples: 250
  bands: 40
network:
  _target_: preblock.models.causal.CausalNet
  bands: ${..front_end.bands}
  narrow: 64
  wide: 128
