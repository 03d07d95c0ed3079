_target_: preblock.tasks.words.text_tagger.TextTagger
validate_every_steps: 500
