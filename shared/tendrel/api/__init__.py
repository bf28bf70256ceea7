"""What a library in a folder, a library behind a gateway, and the gateway itself have in common."""
