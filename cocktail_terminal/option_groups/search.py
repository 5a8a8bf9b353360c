"""The options of the head search."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cocktail_terminal.options import create_option

if TYPE_CHECKING:
    from heads import Settings


@dataclass(frozen=True)
class SettingOverrides:
    """The options that override a configuration file. Each field is named after its key in that file.

    The values stay strings, because `read_settings` parses options and files alike.
    """

    together: Annotated[
        bool | None,
        create_option(
            "--together/--no-together", "Use all backbones instead of the best combination. Default: off."
        ),
    ] = None
    head: Annotated[
        str | None,
        create_option("--head KIND", "Head type: dense, ridge, linear or average. Default: search all."),
    ] = None
    metric: Annotated[
        str | None,
        create_option(
            "--metric NAME",
            "accuracy, balanced-accuracy or log-loss; multi-label and regression tasks have their own. "
            "Default: auto, which is balanced-accuracy if the largest class is at least 3 times "
            "the smallest.",
        ),
    ] = None
    tolerance: Annotated[
        str | None,
        create_option(
            "--tolerance POINTS",
            "Combinations this close to the best score tie. The tie goes to the backbone that is usually "
            "most accurate, then to the fastest combination. Default: 0.3.",
        ),
    ] = None
    time_budget: Annotated[
        str | None, create_option("--time-budget SECONDS", "Approximate time limit for the search.")
    ] = None
    latency_budget: Annotated[
        str | None, create_option("--latency-budget MS", "Maximum inference time per image.")
    ] = None
    size_budget: Annotated[
        str | None, create_option("--size-budget MB", "Maximum size of the model's weights.")
    ] = None
    seed: Annotated[
        str | None, create_option("--seed N", "Random seed for the folds and the dense heads. Default: 0.")
    ] = None
    refit: Annotated[
        bool | None,
        create_option("--refit/--no-refit", "Refit the winner on train and validation. Default: on."),
    ] = None
    warm_start: Annotated[
        bool | None,
        create_option(
            "--warm-start/--no-warm-start", "Initialise dense heads from the ridge heads. Default: on."
        ),
    ] = None
    hidden: Annotated[
        str | None,
        create_option("--hidden A,BxC", "Hidden layer widths to try; 512x256 is two layers. Default: 256."),
    ] = None
    branch: Annotated[
        str | None,
        create_option(
            "--branch X,Y",
            "Width of each backbone's branch, as a fraction of its feature width. Default: 0 (none).",
        ),
    ] = None
    dropout: Annotated[str | None, create_option("--dropout X,Y", "Dropout rates. Default: 0.2,0.5.")] = None
    l2: Annotated[str | None, create_option("--l2 X,Y", "L2 penalties. Default: 0.001,0.01.")] = None
    noise: Annotated[
        str | None,
        create_option(
            "--noise X,Y",
            "Standard deviations of Gaussian noise on unit-variance features. 0.1/0.3 is one value per "
            "backbone, in the order of --backbones. Default: 0.",
        ),
    ] = None
    smoothing: Annotated[str | None, create_option("--smoothing X,Y", "Label smoothing. Default: 0.")] = None
    optimiser: Annotated[
        str | None, create_option("--optimiser A,B", "Optimisers: adam (default), sgd, rmsprop.")
    ] = None
    rate: Annotated[
        str | None, create_option("--rate X,Y", "Learning rates. Each optimiser has a default.")
    ] = None
    schedule: Annotated[
        str | None,
        create_option("--schedule A,B", "Learning rate schedules: cosine (default), exponential, constant."),
    ] = None
    epochs: Annotated[
        str | None,
        create_option(
            "--epochs N", "Maximum number of epochs. Default: 4 to 16, depending on the image count."
        ),
    ] = None
    ridge_l2: Annotated[
        str | None,
        create_option("--ridge-l2 X,Y", "L2 penalties of the ridge heads. Default: 0.03,0.25,2,16."),
    ] = None
    trainer: Annotated[
        str | None,
        create_option(
            "--trainer NAME", "numpy or keras. Default: keras for large heads if it has a GPU, else numpy."
        ),
    ] = None


@dataclass(frozen=True, kw_only=True)
class SearchOptions:
    """The options of the head search."""

    config_file: Annotated[
        Path | None, create_option("--config FILE", "A TOML file of the options below.")
    ] = None
    preset: Annotated[
        str | None,
        create_option(
            "--preset NAME",
            "A built-in --config file that fixes the backbones and one head design: linear, two-branch, "
            "two-layer, noisy-pair or cocktail.",
        ),
    ] = None
    overrides: SettingOverrides

    def build_settings(self) -> "Settings":
        """Return the settings of `preset`, overridden by `config_file`, and then by `overrides`."""
        from heads.sweeps.options import read_settings

        return read_settings(self.config_file, asdict(self.overrides), preset=self.preset)
