front_end:
  _target_: preblock.models.opensmile.Egemaps
  functionals: false
