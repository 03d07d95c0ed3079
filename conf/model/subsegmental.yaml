front_end:
  _target_: preblock.models.waveform.Waveform
  zero_frequency_filter: false
network:
  _target_: preblock.models.waveform.WaveformCnn
  layers: [[128, 30, 10, 2], [256, 10, 5, 3], [512, 4, 2, 1], [512, 3, 1, 1]] # filters, width, shift, pooling
  hidden: 128 # the paper does not give it
