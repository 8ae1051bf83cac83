"""Starts a Python process that finds the modules which this one does."""

import os
import subprocess
import sys
from collections.abc import Mapping
from typing import Any


def start_child(program: str, env: Mapping[str, str] | None = None, **how: Any) -> "subprocess.Popen[bytes]":
    """It is spoken to through its standard input and output. `env` is added to this process's."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", program],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, **(env or {}), "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        **how,
    )
