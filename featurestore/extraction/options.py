"""The options of feature extraction."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from featurestore.base.errors import BackboneError, DataError
from featurestore.base.messages import Argument
from featurestore.dataset.splits import MAX_TEST_FRACTION
from featurestore.engines.engine import check_engine
from featurestore.extraction.precision import PRECISIONS

MAX_AUGMENTATION_COUNT = 50


@dataclass(frozen=True)
class ExtractionOptions:
    """Validated extraction options. `extract_features` documents them."""

    weights: Mapping[str, str | Path] | None
    engine: str
    precision: str
    framing: str | None = None
    views: int | None = None
    test_share: float | None = None
    forget: bool = False
    scheduler: str | None = None
    # If False, the run's backbones are saved only in a store that has no saved backbones.
    replace_saved_backbones: bool = True

    def __post_init__(self) -> None:
        check_engine(self.engine)
        if self.precision not in PRECISIONS:
            raise BackboneError(f"Unknown precision {self.precision!r}. Choose from {', '.join(PRECISIONS)}.")
        if not 0 <= (self.test_share or 0) <= MAX_TEST_FRACTION:
            raise DataError(
                Argument("test_share"),
                f" takes 0 to {MAX_TEST_FRACTION}, not {self.test_share}. For 20%, write 0.2.",
            )
        if not 0 <= (self.views or 0) <= MAX_AUGMENTATION_COUNT:
            raise DataError(Argument("views"), f" takes 0 to {MAX_AUGMENTATION_COUNT}, not {self.views}.")
