"""Usage: python -m benchmarks.canon [PART...]"""

from benchmarks.canon.accuracy import agamas, links, sources
from benchmarks.canon.counting import counts, expressions
from benchmarks.canon.history import directions, names, network, stock, trace
from benchmarks.canon.ingests import literal, scaling, semantic, tibetan
from benchmarks.canon.latency import arrival, commands, gateway
from benchmarks.measuring import run_parts

run_parts(
    literal,
    scaling,
    semantic,
    links,
    agamas,
    gateway,
    commands,
    arrival,
    counts,
    expressions,
    tibetan,
    sources,
    stock,
    directions,
    names,
    trace,
    network,
)
