import pytest

pytest.register_assert_rewrite("program")

from backend_fixtures import backends  # noqa: E402, F401
from cmake_project import BUILD, output_of  # noqa: E402  # Must follow the line above.


@pytest.fixture(autouse=True)
def _outside_the_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def build():
    if not (BUILD / "cmake_install.cmake").exists():
        pytest.skip(f"the program is not in its build folder: {BUILD}")
    return BUILD


@pytest.fixture(scope="session")
def prefix(build, tmp_path_factory):
    """An installation that has been moved since."""
    folder = tmp_path_factory.mktemp("installed")
    for component in ("runtime", "development"):
        output_of("cmake", "--install", build, "--prefix", folder / "old", "--component", component)
    return (folder / "old").rename(folder / "new")
