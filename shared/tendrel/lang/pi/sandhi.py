"""As in Sanskrit."""

from tendrel.lang.sa.sandhi import recut, seam_fault, sought

__all__ = ["recut", "seam_fault", "sought"]
