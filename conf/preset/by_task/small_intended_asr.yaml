# @package _global_
small: true
clips_per_speaker: 5
model:
  hub_id: openai/whisper-tiny
