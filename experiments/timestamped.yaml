title: The Timestamped paper's three benchmarks
about: >
  Trained on Switchboard, and tested on it and on FluencyBank Timestamped. Each tagger has three
  learning rates and three seeds, and validation chooses the rate.
overrides: [corpus=switchboard, split=published, corpus@test_corpus=timestamped]
sweeps:
  - name: Intended speech
    overrides: [experiment=intended_asr]
  - name: Disfluent words
    overrides: [experiment=text_tagger]
  - name: Disfluent frames
    overrides: [experiment=frame_tagger]
