"""As in Sanskrit."""

from tendrel.lang.sa.splitting import split

__all__ = ["split"]
