"""The training loop: online augmentation, validation, early stopping and checkpoints."""

import json
import math
import zipfile
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from featurestore.base.atomic import open_atomic
from featurestore.base.errors import DataError, ModelError
from featurestore.base.gpu import is_out_of_memory
from featurestore.base.messages import Argument, Message
from featurestore.base.parallel import map_in_batches
from featurestore.base.progress import Progress
from featurestore.base.runtimes import use_keras_defaults
from featurestore.base.spreadsheet import write_csv_table
from featurestore.images.batches import LoadedImage, LoadRequest, load_batches
from featurestore.images.find import resolve_image_path
from featurestore.store.cache import compute_records_digest
from featurestore.store.join import Features
from heads.fused.pipelines.finetune.backbone import TrainableBackbone
from heads.fused.pipelines.finetune.settings import Tuning
from heads.metrics.statistics import get_metric_key
from heads.models.head import Head
from heads.models.migrations import add_task_types
from heads.models.tasks.task import MetricValue
from heads.models.training_set import make_training_set
from heads.search.trials import HeadEvaluator
from heads.sweeps.examples import build_examples

T = TypeVar("T")

LOG_FILE_NAME = "finetune.csv"


@dataclass(frozen=True)
class EpochResult:
    """The results of one epoch. The field names are keys in checkpoints."""

    epoch: int  # Epoch 0 is the model before training.
    train_loss: float | None
    valid_loss: float  # After calibration, so that growing overconfidence does not hide an improvement.
    valid: MetricValue
    rate: float  # The learning rate at the end of the epoch.


def find_best_epoch(epochs: Sequence[EpochResult]) -> int:
    """Return the number of the epoch with the lowest validation loss."""
    return min(epochs, key=lambda result: result.valid_loss).epoch


class BackboneTrainer:
    """Trains a Keras model in place.

    Args:
        model: A compiled model from `build_trainable_model`.
        backbones: The backbones that `model` was built from, by name.
        features: The images, with their labels, splits and embeddings before training.
        tuning: The hyperparameters.
        progress: Receives stages, steps and notices.
    """

    def __init__(
        self,
        model: Any,
        backbones: Mapping[str, TrainableBackbone],
        features: Features,
        tuning: Tuning,
        progress: Progress,
    ) -> None:
        training_set = make_training_set(build_examples(features))
        self._model = model
        self._backbones = backbones
        self._frames = {name: features.origins[name].recipe.frame for name in backbones}
        self._initial_embeddings = features.arrays
        self._data_directory = features.data
        self._decoding = features.decoding
        self._images = [features.photos[index] for index in training_set.example_indices]
        self._training_set = training_set
        self._tuning = tuning
        self._progress = progress
        self._evaluator = HeadEvaluator(training_set, [training_set.validation_indices], tuning.metric)
        self._updated_weights = model.weights if tuning.from_scratch else model.trainable_weights
        self._state_variables = [*self._updated_weights, *model.optimizer.variables]

    def run_epochs(self, checkpoint: Path, log_file: Path, initial_head: Head | None) -> list[EpochResult]:
        """Train the model, restore the weights of its best epoch, and return every epoch's results.

        Args:
            checkpoint: An NPZ file that is written after each epoch. Training resumes from it if it exists.
            log_file: A CSV file with one row for each epoch.
            initial_head: The head that, on the embeddings before training, equals the untrained model. None
                if the weights were reinitialised.
        """
        if resumed := self._load_checkpoint(checkpoint):
            epochs, best_weights = resumed
        else:
            epochs = [self._validate_initial_model(initial_head)]
            best_weights = _copy_values(self._updated_weights)
        write_training_log(log_file, epochs, self._progress)
        while self._should_continue(epochs):
            epoch = len(epochs)
            train_loss = self._retry_on_out_of_memory(self._train_epoch, epoch)
            if not math.isfinite(train_loss):
                self._progress.notice(
                    Message(f"Training diverged in epoch {epoch}. A lower ", Argument("rate"), " may help.")
                )
                break
            result = self._retry_on_out_of_memory(self._validate_epoch, epoch, train_loss)
            epochs.append(result)
            if find_best_epoch(epochs) == epoch:
                best_weights = _copy_values(self._updated_weights)
            self._save_checkpoint(checkpoint, epochs, best_weights)
            write_training_log(log_file, epochs, self._progress)
            self._progress.notice(
                f"Epoch {epoch}: valid loss {result.valid_loss:.3f}, {result.valid.name} {result.valid}."
            )
        _assign_values(self._updated_weights, best_weights)
        return epochs

    def _retry_on_out_of_memory(self, function: Callable[..., T], *arguments: object) -> T:
        """Call `function`, and call it again with half the batch size whenever it runs out of memory."""
        while True:
            try:
                return function(*arguments)
            except Exception as error:
                if not is_out_of_memory(error):
                    raise
                batch_size = self._tuning.batch
                if batch_size < 4:
                    raise ModelError(
                        f"The GPU has too little free memory to train on {batch_size} images at once. "
                        "Stop other GPU processes, or lower ",
                        Argument("unfreeze"),
                    ) from error
                self._tuning = replace(self._tuning, batch=batch_size // 2)
                self._progress.notice(f"Out of memory. Reduced the batch size to {self._tuning.batch}.")

    def _should_continue(self, epochs: Sequence[EpochResult]) -> bool:
        """Return whether to train another epoch.

        Early stopping counts from the best epoch after epoch 0, because the first few are often worse than
        the starting model.
        """
        best_trained_epoch = find_best_epoch(epochs[1:] or epochs)
        return len(epochs) <= min(
            self._tuning.max_epochs, best_trained_epoch + self._tuning.stopping_patience
        )

    def _save_checkpoint(
        self, checkpoint: Path, epochs: list[EpochResult], best_weights: list[np.ndarray]
    ) -> None:
        history = msgspec.json.encode([compute_records_digest(self._images), epochs])
        with open_atomic(checkpoint) as file:
            np.savez(file, *_copy_values(self._state_variables), *best_weights, account=history)

    def _load_checkpoint(self, checkpoint: Path) -> tuple[list[EpochResult], list[np.ndarray]] | None:
        """Restore the weights and the optimiser, and return the past epochs and the best epoch's weights.

        Return None if `checkpoint` is missing, corrupt, or from other images or another model.
        """
        if not checkpoint.exists():
            return None
        try:
            with checkpoint.open("rb") as file, np.load(file) as archive:
                history = add_task_types(json.loads(archive["account"].item()))
                images_digest, epochs = msgspec.convert(history, tuple[str, list[EpochResult]])
                arrays = [archive[f"arr_{index}"] for index in range(len(archive) - 1)]
            if images_digest != compute_records_digest(self._images):
                raise ValueError("the images have changed")
            variables = [*self._state_variables, *self._updated_weights]
            if [array.shape for array in arrays] != [tuple(variable.shape) for variable in variables]:
                raise ValueError("it is from another model")
        except (zipfile.BadZipFile, KeyError, ValueError, EOFError, msgspec.MsgspecError) as error:
            self._progress.notice(f"Restarting training, because {checkpoint} cannot be resumed: {error}.")
            return None
        self._progress.notice(f"Resuming after epoch {len(epochs) - 1}.")
        state_count = len(self._state_variables)
        _assign_values(self._state_variables, arrays[:state_count])
        return epochs, arrays[state_count:]

    def _train_epoch(self, epoch: int) -> float:
        """Train for one epoch, and return the mean training loss.

        The last, partial batch is dropped so that all batches have one shape. Because of the shuffle, each
        epoch drops different images.
        """
        tuning = self._tuning
        training_set = self._training_set
        rng = np.random.default_rng([tuning.seed, epoch])
        indices = rng.permutation(training_set.get_training_indices(training_set.validation_indices))
        step_count = max(1, len(indices) // tuning.batch)
        self._progress.stage(f"Epoch {epoch} of {tuning.max_epochs}", step_count)
        batches = self._iterate_batches(indices[: step_count * tuning.batch], f"{tuning.seed}/{epoch}")
        losses = []
        with closing(batches):
            for step, inputs in enumerate(batches):
                completed_fraction = (epoch - 1 + (step + 0.5) / step_count) / tuning.max_epochs
                self._model.optimizer.learning_rate = tuning.compute_learning_rate(completed_fraction)
                batch_indices = indices[step * tuning.batch : (step + 1) * tuning.batch]
                targets = training_set.task.make_targets(training_set.y[batch_indices])
                with use_keras_defaults():  # Garbage collection would slow down tracing in the first step.
                    losses.append(self._model.train_on_batch(inputs, targets))
                self._progress.advance()
        return float(np.mean(losses))

    def _validate_initial_model(self, head: Head | None) -> EpochResult:
        if head is None:
            return self._retry_on_out_of_memory(self._validate_epoch, 0, None)
        rows = self._training_set.example_indices[self._training_set.validation_indices]
        logits = head.compute_logits({name: array[rows] for name, array in self._initial_embeddings.items()})
        return self._score_logits(logits, 0, None)

    def _validate_epoch(self, epoch: int, train_loss: float | None) -> EpochResult:
        self._progress.stage("Validating")
        with closing(self._iterate_batches(self._training_set.validation_indices)) as batches:
            logits = np.vstack([self._predict_logits(inputs) for inputs in batches])
        return self._score_logits(logits, epoch, train_loss)

    def _predict_logits(self, inputs: Sequence[np.ndarray]) -> np.ndarray:
        """Return the logits of one batch. A partial one is padded, because a new shape is traced again."""
        image_count = len(inputs[0])
        padded_count = min(self._tuning.batch, len(self._training_set.validation_indices))
        padded_inputs = [np.resize(array, (padded_count, *array.shape[1:])) for array in inputs]
        with use_keras_defaults():
            logits: np.ndarray = self._model.predict_on_batch(padded_inputs)
        return logits[:image_count]

    def _score_logits(self, logits: np.ndarray, epoch: int, train_loss: float | None) -> EpochResult:
        trial = self._evaluator.evaluate_logits(np.nan_to_num(logits).clip(-1e9, 1e9))
        learning_rate = self._tuning.compute_learning_rate(epoch / self._tuning.max_epochs)
        return EpochResult(epoch, train_loss, trial.log_loss, trial.validation_score, learning_rate)

    def _iterate_batches(
        self, indices: np.ndarray, augmentation_seed: str = ""
    ) -> Generator[list[np.ndarray], None, None]:
        """Yield the model's inputs for each batch of `indices`, computing the next batch in the background.

        The images are augmented unless `augmentation_seed` is empty.
        """
        images = (self._images[index] for index in indices)
        requests = (
            LoadRequest(
                resolve_image_path(self._data_directory, image.path),
                set(self._frames.values()),
                image.hash,
                augmentation_seed and f"{augmentation_seed}/{image.hash}",
                self._tuning.flip,
                decoding=self._decoding,
            )
            for image in images
        )
        compute_inputs = partial(self._compute_inputs, use_cache=not augmentation_seed)
        with (
            closing(load_batches(requests, self._tuning.batch)) as batches,
            closing(map_in_batches(compute_inputs, batches, 1)) as results,
        ):
            for (inputs,) in results:
                yield inputs

    def _compute_inputs(self, batch: Sequence[LoadedImage], use_cache: bool) -> list[np.ndarray]:
        """Return the inputs of each backbone's suffix, each as `[len(batch), ...]`."""
        failed = next((loaded for loaded in batch if loaded.error), None)
        if failed is not None:
            raise DataError(f"Cannot read {failed.request.file}: {failed.error}.")
        inputs: list[np.ndarray] = []
        for name, backbone in self._backbones.items():
            images = [loaded.pixels[self._frames[name]] for loaded in batch]
            inputs_per_image = backbone.compute_suffix_inputs(images, use_cache)
            inputs += map(np.stack, zip(*inputs_per_image, strict=True))
        return inputs


def _copy_values(variables: Sequence[Any]) -> list[np.ndarray]:
    return [np.array(variable.numpy()) for variable in variables]


def _assign_values(variables: Sequence[Any], values: Sequence[np.ndarray]) -> None:
    for variable, value in zip(variables, values, strict=True):
        variable.assign(value)


def write_training_log(file: Path, epochs: Sequence[EpochResult], progress: Progress) -> None:
    """Write each epoch's losses, validation score and learning rate to the CSV `file`."""
    rows: list[Any] = [
        ("epoch", "train_loss", "valid_loss", f"valid_{get_metric_key(epochs[0].valid)}", "rate")
    ]
    for result in epochs:
        rows.append((result.epoch, result.train_loss, result.valid_loss, result.valid.value, result.rate))
    write_csv_table(file, rows, file.parent, progress)
