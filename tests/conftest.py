"""Fixtures for tests that drive the SDK from outside: $ASCEND_HOME_PATH, or else build/sdk."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def sdk():
    path = Path(os.environ.get("ASCEND_HOME_PATH", ROOT / "build" / "sdk")).resolve()
    assert (path / "bin" / "jumar").exists(), f"no SDK at {path}: run `make sdk`"
    return path


@pytest.fixture(scope="session", autouse=True)
def _cache():
    """Keeps what the tests compile out of the user's own cache."""
    os.environ.setdefault("JUMAR_CACHE", str(ROOT / "build" / "cache"))


@pytest.fixture(scope="session")
def jumar(sdk):
    """Runs the `jumar` command and returns the CompletedProcess, with its output as text."""

    def run(*arguments, cwd=None, env=None, timeout=300):
        return subprocess.run(
            [sdk / "bin" / "jumar", *map(str, arguments)],
            capture_output=True,
            text=True,
            errors="replace",
            cwd=cwd,
            env=os.environ | (env or {}),
            timeout=timeout,
            check=False,
        )

    return run
