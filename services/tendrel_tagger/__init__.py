"""The tagger: layer models, their decoding and their training."""
