from rich.console import Console
from rich.progress import track
def note(m): print(m)
def tracked(x,d): return x
