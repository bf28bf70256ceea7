"""Running the command in processes of its own."""

import json
import subprocess
import time

import psutil
import pytest

from benchmarks.measuring import COMMAND
from deploy.servers import MissingProgramError, program

PATIENCE = 240
"""Seconds. The first run on a machine compiles the kernels."""


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes | options)


def tendrel(*arguments, **options):
    with start(*arguments, **options) as process:
        output, errors = process.communicate(timeout=PATIENCE)
    assert "Traceback" not in errors, errors
    return subprocess.CompletedProcess(arguments, process.returncode, output, errors)


def rows(*arguments, **options):
    result = tendrel(*arguments, "--format", "jsonl", **options)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.split("\n") if line]


def eventually(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.02)
    return value


def have_ended(processes):
    return not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in processes)


def needs(*programs):
    try:
        return list(map(program, programs))
    except MissingProgramError as error:
        pytest.skip(str(error))
