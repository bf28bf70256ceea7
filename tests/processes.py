"""Running the command in this process or in one of its own, and waiting for what others do."""

import gc
import io
import json
import logging
import os
import subprocess
import sys
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest.mock import patch

import psutil
import pytest

from benchmarks.measuring import COMMAND
from deploy.servers import MissingProgramError, program
from tendrel_cli import main

PATIENCE = 240
"""Seconds. The first run on a machine compiles the kernels."""


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes | options)


def tendrel(*arguments, own_process=False, **options):
    """Run the command to its end, in this process unless asked: another costs seconds of imports."""
    result = (_run_in_a_process if own_process else _run_here)(list(map(str, arguments)), **options)
    assert "Traceback" not in result.stderr, result.stderr
    return result


def _run_in_a_process(arguments, **options):
    with start(*arguments, **options) as process:
        output, errors = process.communicate(timeout=PATIENCE)
    return subprocess.CompletedProcess(arguments, process.returncode, output, errors)


def _run_here(arguments, env=None, cwd="."):
    """Call the entry point, and undo what it does to the process."""
    output, errors = (io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True) for _ in range(2))
    with (
        patch.object(sys, "argv", ["tendrel", *arguments]),
        patch.dict(os.environ, dict(env or os.environ), clear=True),
        patch.object(logging.root, "handlers", []),  # so that logs go to standard error, and not to pytest
        patch.object(gc, "freeze"),
        chdir(cwd),
        redirect_stdout(output),
        redirect_stderr(errors),
        pytest.raises(SystemExit) as ended,
    ):
        main.run()
    printed = (stream.buffer.getvalue().decode() for stream in (output, errors))
    return subprocess.CompletedProcess(arguments, ended.value.code or 0, *printed)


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
