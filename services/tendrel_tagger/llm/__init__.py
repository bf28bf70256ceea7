"""Zero-shot tagging by a language model behind an OpenAI-compatible endpoint."""
