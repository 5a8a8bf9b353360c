"""The options of fine-tuning."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from cocktail_terminal.options import create_option

if TYPE_CHECKING:
    from heads.fused import Tuning


@dataclass(frozen=True)
class FinetuningOptions:
    """The hyperparameters of fine-tuning."""

    unfrozen_layers: Annotated[
        str | None,
        create_option(
            "--unfreeze N|all", "Number of top layers to train in each backbone. Default: a third."
        ),
    ] = None
    max_epochs: Annotated[
        int | None,
        create_option("--epochs N", "Maximum number of epochs. Default: 10, or 30 with --from-scratch."),
    ] = None
    learning_rate: Annotated[
        float | None,
        create_option(
            "--rate X", "Adam's peak learning rate. Default: 0.0002, or 0.001 with --from-scratch."
        ),
    ] = None
    schedule: Annotated[
        str, create_option("--schedule NAME", "Learning rate schedule: cosine, exponential or constant.")
    ] = "cosine"
    patience: Annotated[
        int | None,
        create_option(
            "--patience N", "Stop after N epochs without improvement. Default: a third of --epochs."
        ),
    ] = None
    batch_size: Annotated[int, create_option("--batch N", "Batch size, in images.")] = 16
    metric: Annotated[
        str, create_option("--metric NAME", "The metric to optimise. auto uses the model's metric.")
    ] = "auto"
    seed: Annotated[
        int, create_option("--seed N", "Random seed for shuffling, augmentation and weight initialisation.")
    ] = 0
    flip: Annotated[
        bool,
        create_option("--flip/--no-flip", "Augment with horizontal flips. Disable if left and right matter."),
    ] = True
    from_scratch: Annotated[bool, create_option("--from-scratch", "Start from random weights.")] = False

    def build_tuning(self) -> "Tuning":
        """Return these options as a `Tuning`, which validates them."""
        from heads.fused import Tuning

        layers = self.unfrozen_layers
        return Tuning(
            unfreeze=int(layers) if layers and layers.isdecimal() else layers,
            epochs=self.max_epochs,
            rate=self.learning_rate,
            schedule=self.schedule,
            patience=self.patience,
            batch=self.batch_size,
            metric=self.metric,
            seed=self.seed,
            flip=self.flip,
            from_scratch=self.from_scratch,
        )
