_target_: preblock.tasks.words.intended_asr.IntendedAsr
systems: [plain, preblock] # Whisper alone, and as `preblock transcribe` uses it
