"""Running jobs: the worker's loop, and what each stage does. The leases are rows, in `store.tasks`."""
