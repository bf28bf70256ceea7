"""The measures by which parallels are scored against gold."""
