import pytest
from hypothesis import HealthCheck, settings

from harness.workers import cores

pytest.register_assert_rewrite("support")

from support import Suite  # noqa: E402

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Tests spend about a third of their time waiting for a program."""
    return cores.usable() * 3 // 2


@pytest.fixture
def suite(tmp_path):
    return Suite(tmp_path)
