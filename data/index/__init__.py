"""A corpus on disk: its pages in SQLite, full-text search, and evidence retrieval."""
