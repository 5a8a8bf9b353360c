"""A task defines the targets, the conversion of logits to predictions, the loss and the metrics."""

from collections.abc import Sequence

from featurestore.base.labels import CLASS, NUMBER, TAGS
from heads.models.tasks.classification import Classification
from heads.models.tasks.multilabel import MultiLabelClassification
from heads.models.tasks.regression import Regression
from heads.models.tasks.task import AUTO_METRIC

# A tagged union: each is stored with its `kind`.
AnyTask = Classification | MultiLabelClassification | Regression
TASK_TYPES: dict[str, type[AnyTask]] = {
    CLASS: Classification,
    TAGS: MultiLabelClassification,
    NUMBER: Regression,
}
METRICS = (
    AUTO_METRIC,
    *dict.fromkeys(metric for task_type in TASK_TYPES.values() for metric in task_type.metrics),
)


def create_task(kind: str, labels: Sequence[str]) -> AnyTask:
    """Return a task of this `kind` for the training images' `labels`."""
    return TASK_TYPES[kind].from_labels(labels)
