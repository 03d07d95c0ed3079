# Recordings, each beside its corrected TextGrid or Audacity labels. See docs/recordings.md.
_target_: preblock.corpora.annotated.read
root: ???
speaker_folders: false # true if each subfolder holds one speaker, to keep speakers apart in splits
