clips: 1
hop_s: 0.25 # between decisions
front_end:
  _target_: preblock.models.causal_frames.WideRangeLogMel
  hop_samples: 250
  bands: 40
network:
  _target_: preblock.models.causal_frames.CausalFrameNet
  bands: ${..front_end.bands}
  narrow: 96
  wide: 128
