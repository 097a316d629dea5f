import os

import numpy as np
import pytest

import runnel


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def available(name):
    """A missing back end skips the test, unless RUNNEL_REQUIRE names it."""
    try:
        runnel.devices(name)
    except runnel.DeviceError as error:
        required = name in os.environ.get("RUNNEL_REQUIRE", "").split()
        (pytest.fail if required else pytest.skip)(str(error))
    return name


@pytest.fixture(scope="session", params=["cuda", "gl-compute", "gl-fragment", "cpu"])
def backend(request):
    """Each back end in turn."""
    return available(request.param)


@pytest.fixture(scope="session", params=["cuda", "gl-compute", "gl-fragment"])
def gpu_backend(request):
    """Each back end that has a driver."""
    return available(request.param)


@pytest.fixture
def random():
    return np.random.default_rng(2026)
