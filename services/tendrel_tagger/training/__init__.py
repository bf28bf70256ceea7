"""Training a compact or a transformer model. All of it needs PyTorch."""
