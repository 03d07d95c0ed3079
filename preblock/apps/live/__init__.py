"""`preblock live`: a page on this machine that listens, and can give altered feedback."""
