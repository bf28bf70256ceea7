"""Usage: python -m benchmarks [PART...]"""

import sys

from benchmarks import reference
from benchmarks.bench_set import speed, tables
from benchmarks.bilingual import bilingual
from benchmarks.development import development
from benchmarks.paging import paging
from benchmarks.planted import planted
from benchmarks.projections import projections
from benchmarks.repetitive import repetitive
from benchmarks.suite import suite
from benchmarks.training import training
from tendrel.threads import CORES

PARTS = {
    part.__name__: part
    for part in (
        speed,
        tables,
        planted,
        paging,
        repetitive,
        development,
        suite,
        bilingual,
        projections,
        training,
    )
}

if unknown := set(sys.argv[1:]) - PARTS.keys():
    sys.exit(f"There is no part {unknown.pop()!r}. Choose from {', '.join(PARTS)}.")
if not reference.GOLD.is_dir():
    sys.exit(f"The reference data is not in {reference.DATA}. Set TENDREL_REFERENCE_DATA to its folder.")
print(f"On {CORES} cores.")
for name in sys.argv[1:] or PARTS:
    print(f"\n{name}: {PARTS[name].__doc__}", flush=True)
    PARTS[name]()
