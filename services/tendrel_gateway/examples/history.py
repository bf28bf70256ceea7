"""Examples of traces and cited works."""
