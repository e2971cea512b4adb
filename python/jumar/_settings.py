from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from jumar._core import Settings


@contextmanager
def settings(
    *,
    engine: Literal["native", "aicore"] | None = None,
    soc: str | None = None,
    check: Literal["full", "basic"] | None = None,
    auto_sync: bool | None = None,
    suppress: str | None = None,
    timeout: float | None = None,
    fallback: Literal["native", "error"] | None = None,
    threads: int | None = None,
    log: Literal["error", "warning", "info", "debug"] | None = None,
) -> Iterator[None]:
    """Overrides the JUMAR_* variables of these names for the length of a `with` block.

    The settings belong to the process, so no other thread may be calling jumar when they change.
    """
    given = {
        "JUMAR_ENGINE": engine,
        "JUMAR_SOC": soc,
        "JUMAR_CHECK": check,
        "JUMAR_AUTO_SYNC": None if auto_sync is None else int(auto_sync),
        "JUMAR_SUPPRESS": suppress,
        "JUMAR_TIMEOUT": timeout,
        "JUMAR_FALLBACK": fallback,
        "JUMAR_THREADS": threads,
        "JUMAR_LOG": log,
    }
    before, changed = Settings.current(), Settings.current()
    for variable, value in given.items():
        if value is not None:
            changed.set(variable, str(value))
    changed.apply()
    try:
        yield
    finally:
        before.apply()
