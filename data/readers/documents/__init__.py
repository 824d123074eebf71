"""Anyone's documents. Each format is read into blocks, and `prose` turns blocks into sentences."""
