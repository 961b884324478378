"""The default number of workers follows a container's CPU quota."""

import pytest

from harness.workers.cores import quotas


@pytest.mark.parametrize(
    ("membership", "files", "expected"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, [2]),
        ("0::/", {"cpu.max": "max 100000"}, []),
        ("0::/a/b", {"a/cpu.max": "50000 100000", "a/b/cpu.max": "400000 100000"}, [1, 4]),
        ("2:cpuset:/\n1:cpu:/docker/x", {"cpu/cpu.cfs_quota_us": "300000", "cpu/cpu.cfs_period_us": "100000"}, [3]),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, []),
    ],
)
def test_quotas(suite, membership, files, expected):
    for name, text in files.items():
        suite.write(f"mount/{name}", text + "\n")
    assert list(quotas(suite.write("cgroup", membership + "\n"), suite.root / "mount")) == expected
