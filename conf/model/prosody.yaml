clips: 1
front_end:
  _target_: preblock.models.prosody.Prosody
  tail_ms: 500
network:
  _target_: preblock.models.linear.LinearProbe
  size: 7
