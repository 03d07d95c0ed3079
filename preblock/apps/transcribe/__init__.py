"""`preblock transcribe`: what the speaker meant to say, as text and subtitles."""
