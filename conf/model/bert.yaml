network:
  _target_: preblock.models.taggers.TextTagger
  hub_id: google-bert/bert-base-uncased
