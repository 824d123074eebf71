"""Black-box tests of chat models: probing for target replies, and persona authentication."""
