"""The `cocktail` command. Its subcommands are defined in `cocktail_terminal.commands`."""

from collections.abc import Callable
from typing import Annotated

import typer

from cocktail_terminal.commands import inference, inspection, training
from cocktail_terminal.signatures import expand_option_groups

# In the order of `--help`.
_COMMANDS_BY_NAME: dict[str, Callable[..., None]] = {
    "features": training.run_features,
    "heads": training.run_heads,
    "compare": inspection.run_compare,
    "audit": inspection.run_audit,
    "label": inspection.run_label,
    "export": training.run_export,
    "predict": inference.run_predict,
    "evaluate": inference.run_evaluate,
    "serve": inference.run_serve,
    "fit": training.run_fit,
    "finetune": training.run_finetune,
    "store": inspection.run_store,
    "backbones": inspection.run_backbones,
}

app = typer.Typer(
    help="Train an image classifier on the best combination of frozen pretrained backbones.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for name, command in _COMMANDS_BY_NAME.items():
    app.command(name)(expand_option_groups(command))


def _print_version(is_requested: bool) -> None:
    if is_requested:
        from importlib import metadata

        print(f"cocktail {metadata.version('cnn-cocktail')}")
        raise typer.Exit


@app.callback()
def main(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Declare the options that precede the subcommand."""
