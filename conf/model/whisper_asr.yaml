hub_id: openai/whisper-small
