"""The CPU quota, simulated through the variable that joblib combines with the cgroup's quota."""

import json
import os
import subprocess
import sys
from unittest import mock

import pytest

from featurestore.base import cores

BLAS_SCRIPT = """
import numpy
from featurestore.base.cores import limit_thread_pools
limit_thread_pools()
import scipy.linalg, threadpoolctl
print([pool["num_threads"] for pool in threadpoolctl.threadpool_info()])
"""


@pytest.fixture
def environment():
    """`os.environ` without any thread count. It is restored afterwards."""
    variables = {name: value for name, value in os.environ.items() if not name.endswith(("THREADS", "NPROC"))}
    with mock.patch.dict(os.environ, variables, clear=True):
        yield os.environ


def test_core_count_obeys_the_cgroup_quota(monkeypatch):
    monkeypatch.setattr("joblib.externals.loky.backend.context._cpu_count_cgroup", lambda _: 1)
    assert cores.count_usable_cores.__wrapped__() == 1


@pytest.mark.parametrize(("quota", "expected"), [(64, None), (4, "4")])
def test_variables_are_set_only_under_a_quota_and_only_if_unset(quota, expected, environment, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(cores, "count_usable_cores", lambda: quota)
    environment["OMP_NUM_THREADS"] = "9"
    cores.limit_thread_pools.__wrapped__()
    assert environment["OMP_NUM_THREADS"] == "9"
    for name in ("TF_NUM_INTRAOP_THREADS", "ORT_INTRA_OP_NUM_THREADS", "PJRT_NPROC"):
        assert environment.get(name) == expected


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or len(os.sched_getaffinity(0)) < 2, reason="needs two cores")
@pytest.mark.parametrize(("variables", "expected"), [({}, 1), ({"OPENBLAS_NUM_THREADS": "2"}, 2)])
def test_blas_obeys_the_quota_unless_the_user_set_its_variable(variables, expected, environment):
    environment.update(variables, LOKY_MAX_CPU_COUNT="1")
    thread_counts = json.loads(subprocess.check_output([sys.executable, "-c", BLAS_SCRIPT]))
    assert set(thread_counts) == {expected}
