"""The search as scikit-learn estimators, for any feature matrix."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from featurestore.base.progress import SILENT
from heads.models.examples import Examples
from heads.models.head import Head
from heads.models.ridge import RidgeSpec
from heads.models.tasks import AnyTask, Classification, MultiLabelClassification, Regression
from heads.models.training_set import NO_INDICES, make_training_set
from heads.search.fitting import HeadFitter
from heads.search.folds import select_folds
from heads.search.model_selection import select_head
from heads.search.results import Combination
from heads.search.settings import Settings

# Heads see only a sample's direction from an origin, but in a narrow block its norm matters too. So a block
# narrower than this is standardised and gets one extra column, along which its origin is displaced.
_MIN_EMBEDDING_WIDTH = 64
_ORIGIN_DISPLACEMENT = 4  # In multiples of the typical norm of a standardised sample.
_DEFAULT_SETTINGS = Settings()


class _HeadSearchEstimator(BaseEstimator):
    """The parameters and the search that `HeadClassifier` and `HeadRegressor` share."""

    def __init__(
        self,
        blocks: Sequence[int] | Mapping[str, int] | None = None,
        *,
        head: str = _DEFAULT_SETTINGS.head,
        metric: str = _DEFAULT_SETTINGS.metric,
        random_state: int = _DEFAULT_SETTINGS.seed,
        settings: Settings | None = None,
    ) -> None:
        """Store the parameters. They are validated by `fit`.

        Args:
            blocks: The widths of consecutive groups of columns, optionally by name. Their combinations are
                searched like those of backbones. Blocks of under 64 columns are standardised, and wider ones
                are treated as embeddings. If None, all columns form one block.
            head: The head kind that may win. Unless it is the default, it overrides `settings.head`.
            metric: The metric to optimise. Unless it is the default, it overrides `settings.metric`.
            random_state: The seed. Unless it is the default, it overrides `settings.seed`.
            settings: The other settings of the search.
        """
        self.blocks = blocks
        self.head = head
        self.metric = metric
        self.random_state = random_state
        self.settings = settings

    def _run_search(self, x: np.ndarray, task: AnyTask, y: np.ndarray, groups: Any) -> Self:
        check_consistent_length(x, groups)
        self._widths = self._resolve_block_widths(x)
        self._centre = x.mean(axis=0)
        self._scale = x.std(axis=0)
        self._scale[self._scale < 1e-12 * (1 + abs(self._centre))] = 1  # Constant columns.
        examples = self._build_examples(x, task, y, groups)
        settings = self._resolve_settings()
        training_set = make_training_set(examples)
        if len(select_folds(training_set, settings.seed)[0]):
            selection = select_head(examples, {}, settings, SILENT)
            self.head_ = selection.head
            self.combinations_ = selection.combinations
            self.winner_: Combination | None = selection.winner
        else:  # No sample can be held out, so fit a default ridge head without model selection.
            spec = RidgeSpec(tuple(sorted(self._widths)), min(settings.ridge_l2s), discriminant=False)
            members = tuple(HeadFitter(training_set, settings).fit_members([spec], NO_INDICES))
            self.head_ = Head(training_set.means, members, (1.0,), np.zeros(task.output_count, "f4"), task)
            self.combinations_ = []
            self.winner_ = None
        return self

    def _resolve_block_widths(self, x: np.ndarray) -> dict[str, int]:
        blocks = [x.shape[1]] if self.blocks is None else self.blocks
        if isinstance(blocks, Mapping):
            widths = dict(blocks)
        else:
            widths = {f"block {number}": width for number, width in enumerate(blocks, start=1)}
        if sum(widths.values()) != x.shape[1] or min(widths.values()) < 1:
            raise ValueError(
                f"`blocks` must be positive widths that sum to the {x.shape[1]} columns of X, got {blocks}."
            )
        return widths

    def _resolve_settings(self) -> Settings:
        parameters: dict[str, Any] = {
            "head": self.head,
            "metric": self.metric,
            "seed": self.random_state or 0,
        }
        overrides = {
            name: value for name, value in parameters.items() if value != getattr(_DEFAULT_SETTINGS, name)
        }
        return replace(self.settings or _DEFAULT_SETTINGS, **overrides)

    def _build_examples(self, x: np.ndarray, task: AnyTask, y: np.ndarray, groups: Any) -> Examples:
        features = {name: block.astype("f4") for name, block in self._split_blocks(x).items()}
        origins = {
            name: np.append(np.zeros(width), -_ORIGIN_DISPLACEMENT * math.sqrt(width)).astype("f4")
            for name, width in self._widths.items()
            if width < _MIN_EMBEDDING_WIDTH
        }
        # Identical rows are held out together, like duplicate images.
        duplicate_keys = np.array([f"row {hash(row.tobytes())}" for row in x], object)
        if groups is None:
            group_keys = np.full(len(x), "", object)
        else:
            group_keys = np.array([f"group {group}" for group in groups], object)
        splits = np.full(len(x), "train", object)
        return Examples(
            task=task,
            y=y,
            features=features,
            splits=splits,
            groups=group_keys,
            duplicate_keys=duplicate_keys,
            augmentations={},
            origins=origins,
        )

    def _split_blocks(self, x: np.ndarray) -> dict[str, np.ndarray]:
        """Return the blocks of `x` by name. A narrow block is standardised and gets a column of zeros."""
        blocks = {}
        start = 0
        for name, width in self._widths.items():
            columns = slice(start, start + width)
            start += width
            block = x[:, columns]
            if width < _MIN_EMBEDDING_WIDTH:
                standardised = (block - self._centre[columns]) / self._scale[columns]
                block = np.pad(standardised, ((0, 0), (0, 1)))
            blocks[name] = block
        return blocks

    def _compute_outputs(self, x: Any) -> np.ndarray:
        check_is_fitted(self, "head_")
        x = validate_data(self, x, dtype=float, reset=False)
        return self.head_.probabilities(self._split_blocks(x))


class HeadClassifier(ClassifierMixin, _HeadSearchEstimator):
    """A single-label or multi-label classifier that selects a head by cross-validation and refits it.

    See `__init__` for the parameters.

    Attributes:
        classes_: The class labels or, for multi-label targets, the column indices.
        head_: The refitted `Head`.
        winner_: The selected `Combination`, or None if no sample could be held out.
        combinations_: Every evaluated `Combination`, best first.
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Search heads, refit the best, and return this estimator.

        Args:
            X: `[N, features]` samples.
            y: `[N]` class labels, or `[N, tags]` of 0 and 1.
            groups: Optional `[N]` keys. Samples with the same key are held out together.

        Raises:
            ValueError: If `y` has one class, or the widths in `blocks` do not match the columns of `X`.
        """
        X, y = validate_data(self, X, y, dtype=(np.float32, float), multi_output=True, ensure_min_samples=2)
        if hasattr(y, "toarray"):
            y = y.toarray()
        check_classification_targets(y)
        if type_of_target(y) == "multilabel-indicator":
            self.classes_ = np.arange(y.shape[1])
            self._dtype = y.dtype
            return self._run_search(
                X, MultiLabelClassification(tuple(map(str, self.classes_))), (y > 0).astype("i1"), groups
            )
        self.classes_, y = np.unique(column_or_1d(y, warn=True), return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has one class, and a classifier needs two or more.")
        return self._run_search(X, Classification(tuple(map(str, self.classes_))), y, groups)

    def predict_proba(self, X: Any) -> np.ndarray:
        """Return `[N, classes]` calibrated probabilities, in the order of `classes_`."""
        return self._compute_outputs(X)

    def predict(self, X: Any) -> np.ndarray:
        """Return `[N]` class labels or, for multi-label targets, `[N, tags]` of 0 and 1."""
        probabilities = self._compute_outputs(X)
        task = self.head_.task
        if isinstance(task, MultiLabelClassification):
            return task.apply_thresholds(probabilities).astype(self._dtype)
        return self.classes_[probabilities.argmax(axis=1)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


class HeadRegressor(RegressorMixin, _HeadSearchEstimator):
    """A regressor that selects the head with the lowest cross-validated absolute error and refits it.

    See `__init__` for the parameters.

    Attributes:
        head_: The refitted `Head`.
        winner_: The selected `Combination`, or None if no sample could be held out.
        combinations_: Every evaluated `Combination`, best first.
    """

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Search heads, refit the best, and return this estimator.

        Args:
            X: `[N, features]` samples.
            y: `[N]` numeric targets.
            groups: Optional `[N]` keys. Samples with the same key are held out together.

        Raises:
            ValueError: If the widths in `blocks` do not match the columns of `X`.
        """
        X, y = validate_data(self, X, y, dtype=(np.float32, float), y_numeric=True, ensure_min_samples=2)
        return self._run_search(X, Regression.from_labels(y.tolist()), y.astype(float), groups)

    def predict(self, X: Any) -> np.ndarray:
        """Return `[N]` predicted values."""
        return self._compute_outputs(X)[:, 0]

    def predict_interval(self, X: Any) -> np.ndarray:
        """Return the `[N, 2]` lower and upper bounds of 90% prediction intervals."""
        return self._compute_outputs(X)[:, 1:]
