"""A real Dask scheduler and two worker processes, all on 127.0.0.1."""

import json
import socket
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from featurestore import Progress, extract_features, read_features
from featurestore.base.errors import ClusterError
from featurestore.engines import cluster
from tests.samples import read_cache, write_colour_dataset, write_file
from tests.tiny import make_tiny_resnet

LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@pytest.fixture
def dask(tmp_path):
    """Yield the scheduler's address and the worker processes."""
    from distributed import Client

    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def start_process(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", file]
            process = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path))
            stack.callback(process.kill)
            return process

        scheduler = start_process("scheduler", "--port", "0")
        workers = [start_process("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        while not (file.exists() and file.read_text().endswith("}")):
            assert scheduler.poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, workers


class WorkerKillingProgress(Progress):
    def __init__(self, worker):
        self.worker = worker
        self.steps = None

    def stage(self, title, total=None):
        self.steps = 0 if title == "Extracting features" else None

    def advance(self, steps=1):
        if self.steps is not None:
            self.steps += steps
            if self.steps == 40:
                self.worker.kill()


@pytest.mark.slow
def test_cluster_caches_match_local_run_even_if_worker_is_killed(dask, tmp_path, monkeypatch):
    address, workers = dask
    data = write_colour_dataset(tmp_path / "data", 60)
    write_file(data / "red/broken.png", b"\x89PNG\r\n\x1a\n broken")
    backbones = [make_tiny_resnet(tmp_path, "one", 32), make_tiny_resnet(tmp_path, "two", 48, seed=1)]
    options = {"engine": "openvino", "views": 1}
    local = extract_features(data, tmp_path / "local", backbones, **options)
    monkeypatch.chdir(data)  # The workers are in another directory.

    for name, progress in (("whole", Progress()), ("killed", WorkerKillingProgress(workers[0]))):
        cluster_result = extract_features(
            ".", f"../{name}", backbones, scheduler=address, progress=progress, **options
        )
        assert cluster_result.engine == "OpenVINO on the CPU, with 2 workers"
        assert (cluster_result.computed, cluster_result.skipped) == (local.computed, local.skipped)
        for backbone in ("one", "two"):
            actual, expected = (tmp_path / store for store in (name, "local"))
            assert read_cache(actual / f"{backbone}.h5") == read_cache(expected / f"{backbone}.h5")
            assert (
                read_features(actual).augmentations[backbone]
                == read_features(expected).augmentations[backbone]
            ).all()
    assert workers[0].wait(5) == -9
    assert workers[1].poll() is None

    monkeypatch.setattr(cluster, "_get_version", lambda: "0.0.1")
    with pytest.raises(ClusterError, match=r"the client has 0\.0\.1"):
        extract_features(data, tmp_path / "older", backbones, scheduler=address)


def test_unreachable_scheduler_raises_cluster_error(data, store, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as unused, pytest.raises(ClusterError, match="Cannot connect to a Dask scheduler"):
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        extract_features(data, store, [make_tiny_resnet(tmp_path, "tiny", 32)], scheduler=address)
