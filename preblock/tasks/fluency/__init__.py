"""Tasks on ratings of perceived fluency."""
