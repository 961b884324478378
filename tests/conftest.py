import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("support")

from support import Suite  # noqa: E402

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.fixture
def suite(tmp_path):
    return Suite(tmp_path)
