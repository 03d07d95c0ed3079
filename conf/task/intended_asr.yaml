_target_: preblock.protocols.intended_asr.IntendedAsr
systems: [plain, preblock] # Whisper alone, and as `preblock transcribe` uses it
