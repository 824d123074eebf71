"""GEM: GPT-2 with a second Transformer for target words. Its checkpoints, training and decoding."""
