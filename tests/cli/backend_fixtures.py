"""Fixtures that run a test on each back end. A conftest.py imports them."""

import os
from typing import Any

import pytest
from program import BACKENDS, run_json


@pytest.fixture(scope="session")
def backends() -> dict[str, Any]:
    """What `runnel devices` says of each back end, by name."""
    return {entry["name"]: entry for entry in run_json("devices")["backends"]}


@pytest.fixture(params=BACKENDS)
def backend(request: pytest.FixtureRequest, backends: dict[str, Any]) -> str:
    """Each back end in turn. A missing one is skipped, unless RUNNEL_REQUIRE names it."""
    name: str = request.param
    if not backends[name]["available"]:
        required = name in os.environ.get("RUNNEL_REQUIRE", "").split()
        give_up = pytest.fail if required else pytest.skip
        give_up(f"{name} is unavailable: {backends[name]['reason']}")
    return name
