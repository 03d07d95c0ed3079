"""Tasks on ratings of pronunciation."""
