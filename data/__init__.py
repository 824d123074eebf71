"""Articles and claims: records, file formats, the corpus index, pairing and target words."""
