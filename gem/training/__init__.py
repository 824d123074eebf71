"""Training GEM."""
