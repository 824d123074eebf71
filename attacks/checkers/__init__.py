"""The fact-checkers under attack, and how they are scored."""
