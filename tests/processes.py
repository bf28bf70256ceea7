"""Running the command in processes of its own."""

import json
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest

from deploy.servers import MissingProgramError, program

COMMAND = [sys.executable, "-m", "tendrel_cli"]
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


@contextmanager
def serving(folder):
    """The process of `tendrel serve`, and its URL."""
    with start("serve", "--port", 0, "--data", folder) as process:
        try:
            yield process, process.stderr.readline().split()[-1]
        finally:
            process.terminate()


def eventually(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.02)
    return value


def needs(*programs):
    try:
        return list(map(program, programs))
    except MissingProgramError as error:
        pytest.skip(str(error))
