front_end:
  _target_: preblock.models.waveform.Waveform
  zero_frequency_filter: false
network:
  _target_: preblock.models.waveform.WaveformCnn
  layers: [[80, 30, 10, 3], [60, 7, 1, 3], [60, 7, 1, 3]] # filters, width, shift, pooling
  hidden: 128 # the paper does not give it
