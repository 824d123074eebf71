"""Aiming claims at black-box checkers, within a budget of queries."""
