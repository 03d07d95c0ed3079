"""Experiments on whole utterances. Each learns from a fold and ends in a predictions table."""
