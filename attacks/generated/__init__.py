"""The attacks that GEM writes: from a pair of passages to a claim."""
