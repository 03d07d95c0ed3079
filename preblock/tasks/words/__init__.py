"""Tasks on the words of disfluent speech."""
