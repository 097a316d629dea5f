import os

import pytest

pytest.register_assert_rewrite("program")

from program import BACKENDS, run_json  # noqa: E402  # Must follow the line above to be rewritten.


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def backends():
    """What `runnel devices` says of each back end, by name."""
    return {entry["name"]: entry for entry in run_json("devices")["backends"]}


@pytest.fixture(params=BACKENDS)
def backend(request, backends):
    """Each back end in turn. A missing one is skipped, unless RUNNEL_REQUIRE names it."""
    name = request.param
    if not backends[name]["available"]:
        required = name in os.environ.get("RUNNEL_REQUIRE", "").split()
        give_up = pytest.fail if required else pytest.skip
        give_up(f"{name} is unavailable: {backends[name]['reason']}")
    return name


@pytest.fixture
def is_software(backend, backends):
    return backends[backend]["devices"][0]["software"]
