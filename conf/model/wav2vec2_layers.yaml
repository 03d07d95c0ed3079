front_end:
  _target_: preblock.models.pretrained.Wav2vec2LayerMeans
  hub_id: facebook/wav2vec2-base-960h
