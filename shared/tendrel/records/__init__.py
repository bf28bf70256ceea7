"""What callers get back. The command prints these, and the gateway serves them."""

# ruff: noqa: F403

from tendrel.records.base import *
from tendrel.records.counts import *
from tendrel.records.history import *
from tendrel.records.layers import *
from tendrel.records.management import *
from tendrel.records.method import *
from tendrel.records.parallels import *
from tendrel.records.search import *
from tendrel.records.translations import *
from tendrel.records.witnesses import *
from tendrel.records.works import *
from tendrel.runtime import lazy
from tendrel.text.dates import Period as Period

lazy.adopt(globals())
