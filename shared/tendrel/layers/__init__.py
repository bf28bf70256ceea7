"""The use cases of layers: tagging a text, and reading, outlining, linking and correcting a work's spans."""
