"""The locations of the benchmarks' inputs and outputs."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from featurestore import Features, read_features

SIGLIP = "siglip2-base"  # `fit` always runs it on all images, so every store has its cache.


@dataclass(frozen=True)
class Workspace:
    """The absolute paths that every benchmark step takes.

    Attributes:
        data: The directory of the data sets. It is only read.
        scratch: The directory for stores, models and temporary files.
        peer_python: The interpreter of the baseline scripts that need PyTorch.
    """

    data: Path
    scratch: Path
    peer_python: Path

    def get_fit_directory(self, dataset: str) -> Path:
        """Return the directory for the outputs of `cocktail fit` and of the baseline on `dataset`."""
        return self.scratch / f"fit-{dataset}"

    def get_store(self, dataset: str) -> Path:
        """Return the store that `cocktail fit` writes for `dataset`."""
        return self.get_fit_directory(dataset) / "store"

    def get_model(self, dataset: str) -> Path:
        """Return the model directory that `cocktail fit` writes for `dataset`."""
        return self.get_fit_directory(dataset) / "model"

    def read_siglip_features(self, dataset: str) -> Features:
        """Return the SigLIP 2 features in the store of `dataset`."""
        store = self.get_store(dataset)
        if not store.exists():
            raise FileNotFoundError(f"The store {store} is missing. Run --only {dataset} first.")
        return read_features(store, [SIGLIP])

    @contextmanager
    def create_temporary_directory(self) -> Iterator[Path]:
        """Yield an empty directory in `scratch`, and delete it afterwards."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as directory:
            yield Path(directory)

    @contextmanager
    def copy_caches(self, dataset: str) -> Iterator[Path]:
        """Yield a temporary store with copies of the caches in `data/features/dataset`."""
        with self.create_temporary_directory() as store:
            for file in (self.data / "features" / dataset).glob("*.h5"):
                shutil.copyfile(file, store / file.name)
            yield store


# Measures one or more table rows, and prints them.
Step = Callable[[Workspace], None]
