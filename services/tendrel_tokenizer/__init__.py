"""Text to tokens with offsets."""
