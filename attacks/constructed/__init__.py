"""Claims whose label and evidence follow from the corpus, and that need no annotator."""
