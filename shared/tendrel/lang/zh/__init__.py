"""Chinese. A token is a character."""
