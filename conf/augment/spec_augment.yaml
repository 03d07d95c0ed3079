_target_: preblock.models.augment.SpecAugment
time_mask_frames: 15
band_mask_bands: 20
gain_db: 3.0
