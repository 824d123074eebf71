"""English text: cleaning it, and cutting it into sentences and words."""
