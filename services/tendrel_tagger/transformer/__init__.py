"""Hugging Face token classifiers. All but the presets need PyTorch and `transformers`."""
