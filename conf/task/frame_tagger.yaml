_target_: preblock.protocols.frame_tagger.FrameTagger
validate_every_steps: 500
