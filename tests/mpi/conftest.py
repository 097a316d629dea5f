import os
import shutil

import pytest

pytest.register_assert_rewrite("program", "launcher")

from backend_fixtures import backend, backends  # noqa: E402, F401  # Must follow the line above.
from launcher import MPI_BINARY  # noqa: E402


@pytest.fixture(autouse=True)
def _with_mpi_in_an_empty_folder(tmp_path, monkeypatch):
    if not (MPI_BINARY.exists() and shutil.which("mpirun")):
        required = "mpi" in os.environ.get("RUNNEL_REQUIRE", "").split()
        (pytest.fail if required else pytest.skip)(f"needs mpirun and {MPI_BINARY}")
    monkeypatch.chdir(tmp_path)
