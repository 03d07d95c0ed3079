# Recordings, each beside its corrected TextGrid, EAF or Audacity labels. See docs/recordings.md.
_target_: preblock.corpora.annotated.read
root: ???
speaker_folders: true # each subfolder holds one speaker, whom splits keep in one part
