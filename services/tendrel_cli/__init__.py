"""The `tendrel` command, and the wiring of the embedded library."""
