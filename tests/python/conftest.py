"""These tests import an installed jumar if there is one, and otherwise the SDK's."""

import importlib.util
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

if importlib.util.find_spec("jumar") is None:
    _sdk = os.environ.get("ASCEND_HOME_PATH", Path(__file__).parents[2] / "build" / "sdk")
    _packages = Path(_sdk).resolve() / "python" / "site-packages"
    sys.path.append(str(_packages))
    # For the programs that tests start.
    os.environ["PYTHONPATH"] = os.pathsep.join(
        filter(None, [os.environ.get("PYTHONPATH"), str(_packages)])
    )

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def graph_compiler():
    import jumar

    if not (jumar.sdk_path() / "libexec" / "jumar" / "jumar-graph-compiler").exists():
        pytest.skip("this jumar was built without MLIR")
