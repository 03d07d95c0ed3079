# For the distillation task only.
_target_: preblock.models.augment.OtherVoice
pace: 0.12
shift: 0.12 # of half a window
warp: 0.1
gain_db: [-26, 10]
colour_db: 6.0
