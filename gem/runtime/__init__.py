"""Running models: the device, precision, the Hugging Face hub, and other people's models."""
