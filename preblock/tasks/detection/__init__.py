"""Models that score every frame: `accurate`, and `stream`, which learns from it."""
