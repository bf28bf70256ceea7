"""Usage: python -m benchmarks [PART...]"""

from benchmarks.bench_set import order, speed, tables
from benchmarks.bilingual import bilingual
from benchmarks.collation import collation
from benchmarks.development import development
from benchmarks.formats import formats
from benchmarks.layers import layers
from benchmarks.measuring import run_parts
from benchmarks.paging import paging
from benchmarks.planted import planted
from benchmarks.projections import projections
from benchmarks.reader import reader
from benchmarks.repetitive import repetitive
from benchmarks.structure import structure
from benchmarks.suite import suite
from benchmarks.training import training

run_parts(
    speed,
    order,
    tables,
    planted,
    paging,
    repetitive,
    development,
    suite,
    bilingual,
    projections,
    training,
    layers,
    structure,
    collation,
    formats,
    reader,
)
