"""Finding inputs that make a chat model say a target word or response."""
