"""Testing whether a chat model keeps to its persona."""
