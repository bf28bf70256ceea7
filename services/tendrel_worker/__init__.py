"""Celery workers, which take a book's stages from their queues."""
