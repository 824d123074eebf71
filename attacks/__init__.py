"""Making claims of each kind."""
