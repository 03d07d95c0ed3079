title: Controls on simulated speech
about: >
  Corpora whose truth is known: the analysis must find a precursor where one was planted, and none
  where none was.
overrides:
  - corpus=simulated
  - corpus.episodes=100
  - corpus.clips_per_episode=24
  - split.test_share=0.3
  - trainer.max_epochs=12
sweeps:
  - name: A planted precursor
    overrides: []
  - name: No precursor, and speakers who differ in rate
    overrides: [corpus.precursor_strength=0, corpus.event_rate=0.45, corpus.rate_spread=1]
  - name: No precursor, and two speakers an episode
    overrides:
      - corpus.precursor_strength=0
      - corpus.event_rate=0.45
      - corpus.rate_spread=1
      - corpus.speakers_per_episode=2
  - name: Shuffled labels
    overrides: [shuffle_labels=true]
  - name: A cue that lies only in the history
    overrides: ["experiment=baseline,gru,concat", corpus.precursor_lead_s=7, corpus.rate_spread=0]
