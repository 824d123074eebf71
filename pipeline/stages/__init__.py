"""The tasks behind the commands, whose results are cached."""
