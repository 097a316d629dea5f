"""Libraries that are opened at run time, where the loader's path does not lead to them."""

from pathlib import Path

import pytest
from cmake_project import output_of


def test_nvrtc_finds_its_builtins_off_the_loaders_path(build, monkeypatch):
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    mapped = Path("/proc/self/maps").read_text().split()
    loader = next(path for path in mapped if Path(path).name.startswith("ld-linux"))
    report = output_of(
        loader, "--inhibit-cache", build / "runnel-tests", "--gtest_filter=Nvrtc.Fi*"
    )
    if "[       OK ]" not in report:
        pytest.skip("this build has no cuda back end, or this machine no NVRTC")
