title: preblock transcribe beside plain Whisper
about: >
  Both are whisper-base in the same engine, decoded greedily, on speakers who had no part in tuning.
overrides: [experiment=intended_asr, model.hub_id=openai/whisper-base]
sweeps:
  - name: Simulated stuttering
    overrides: [corpus=simulated, clips_per_speaker=4]
  - name: Real read speech # add +read_speech=DIR, the folder of speechocean762
    overrides: [corpus=speechocean762, "corpus.root=${read_speech}", split=published, clips_per_speaker=2]
