"""`preblock analyze`: the events in recordings, as pages and files."""
