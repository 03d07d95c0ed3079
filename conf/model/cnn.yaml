clips: 1 # consecutive clips heard, ending with the input
front_end:
  _target_: preblock.models.log_mel.LogMel
  n_fft: 1024
  hop_samples: 512
  bands: 128
network:
  _target_: preblock.models.cnn.Cnn
  widths: [[32, 32], [64, 64], [128, 128], [256]]
