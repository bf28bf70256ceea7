"""What callers send: books, details, filters and queries. The command and the gateway share these."""

# ruff: noqa: F403

from tendrel.requests.base import *
from tendrel.requests.counts import *
from tendrel.requests.history import *
from tendrel.requests.layers import *
from tendrel.requests.management import *
from tendrel.requests.parallels import *
from tendrel.requests.search import *
from tendrel.requests.witnesses import *
from tendrel.requests.works import *
from tendrel.runtime import lazy

lazy.adopt(globals())
