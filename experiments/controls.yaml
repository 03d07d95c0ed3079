title: Controls on simulated speech
about: >
  Corpora whose truth is known: the analysis must find a precursor where one was planted, and none
  where none was. They test the analysis, so the CNN is a small one of 33,202 parameters.
overrides:
  - corpus=simulated
  - corpus.episodes=100
  - corpus.clips_per_episode=24
  - split.test_share=0.3
  - trainer.max_epochs=10
  - batch_size=32
  - optimizer.lr=3e-3
sweeps:
  - name: A planted precursor
    overrides: [&small "model.network.widths=[[8],[16],[32],[64]]"]
  - name: No precursor, and speakers who differ in rate
    overrides: [*small, corpus.precursor_strength=0, corpus.event_rate=0.45, corpus.rate_spread=1]
  - name: No precursor, and two speakers an episode
    overrides:
      - *small
      - corpus.precursor_strength=0
      - corpus.event_rate=0.45
      - corpus.rate_spread=1
      - corpus.speakers_per_episode=2
  - name: Shuffled labels
    overrides: [*small, shuffle_labels=true]
  - name: A cue that lies only in the history
    overrides: [*small, "experiment=baseline,concat", corpus.precursor_lead_s=7, corpus.rate_spread=0]
  - name: A cue that lies only in the history
    overrides:
      - experiment=gru
      - model.network.encoder.widths=[[8],[16],[32],[64]]
      - corpus.precursor_lead_s=7
      - corpus.rate_spread=0
