import pytest

pytest.register_assert_rewrite("program")

from backend_fixtures import backend, backends  # noqa: E402, F401  # Must follow the line above.


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def is_software(backend, backends):  # noqa: F811
    return backends[backend]["devices"][0]["software"]
