"""One reader per corpus, all returning a `Corpus`."""
