"""The tasks that users call."""
