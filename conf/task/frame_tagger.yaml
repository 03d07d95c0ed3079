_target_: preblock.tasks.words.frame_tagger.FrameTagger
validate_every_steps: 500
