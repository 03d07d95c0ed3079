_target_: preblock.protocols.text_tagger.TextTagger
validate_every_steps: 500
