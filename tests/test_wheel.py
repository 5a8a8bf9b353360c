"""The built wheel, installed in a virtual environment that is isolated from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.samples import write_colour_dataset

ROOT = Path(__file__).parents[1]
PACKAGES = "featurestore", "heads", "cocktail_terminal"


def run_command(command, cwd):
    """Run `command` in `cwd`, assert that it succeeds, and return its standard output."""
    process = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process.stdout


@pytest.mark.slow
def test_wheel_contains_every_package_file_and_runs_end_to_end(hub_reachable, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    source = tmp_path / "source"
    pip = (sys.executable, "-m", "pip")
    for name in PACKAGES:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    expected_files = {str(file.relative_to(source)) for file in source.rglob("*") if file.is_file()}
    for name in ("cli.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    run_command([*pip, "wheel", "--no-deps", "--no-build-isolation", "--no-index", source], cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert expected_files <= set(archive.namelist())
    shutil.rmtree(source)

    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    cocktail = tmp_path / "env/bin/cocktail"
    run_command([*pip, "--python", python, "install", "--no-deps", "--no-index", wheel], cwd=tmp_path)
    # Reuse this environment's dependencies. A directory added by a .pth file omits its editable installs.
    (site_packages,) = tmp_path.glob("env/lib/*/site-packages")
    (site_packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    module_path = run_command([python, "-c", "import heads; print(heads.__file__)"], cwd=tmp_path)
    assert module_path.startswith(str(site_packages))

    data = write_colour_dataset(tmp_path / "data")
    run_command([cocktail, "fit", data, "--preset", "linear", "--backbones", "resnet18@64"], cwd=tmp_path)
    assert "Report: " in run_command([cocktail, "compare"], cwd=tmp_path)
    assert ",red," in run_command([cocktail, "predict", "model", data / "red/0.png", "--csv"], cwd=tmp_path)
