"""The errors that users can fix. Each message names the cause and the next step."""

from featurestore.base.messages import Argument, Call, Message


class CocktailError(Exception):
    """Base class of every error that the library raises deliberately.

    The message names the cause and the next step. An error for an argument of the wrong type is also a
    `TypeError`.

    Args:
        *args: The parts of the message: strings, `Argument`s and `Call`s. `str(error)` joins them.
    """

    @property
    def message(self) -> Message:
        """The joined parts, with a full stop appended if the last is an `Argument` or a `Call`."""
        needs_full_stop = bool(self.args) and isinstance(self.args[-1], Argument | Call)
        return Message(*self.args, "." if needs_full_stop else "")

    def __str__(self) -> str:
        return str(self.message)


class ArgumentTypeError(CocktailError, TypeError):
    """An argument of a public function or class has the wrong type."""


class DataError(CocktailError):
    """The images, their labels or their directory layout are invalid."""


class NoLabelsError(DataError):
    """A table is valid, but labels no image."""


class UnreadableImageError(DataError):
    """One image file cannot be decoded. The message is the reason, without the path."""


class ImageTooLargeError(UnreadableImageError):
    """An image exceeds the pixel limit."""


class BackboneError(CocktailError):
    """A backbone is unknown, or cannot run with the requested options."""


class WeightsUnavailableError(BackboneError):
    """A backbone's weights are not on disk and cannot be downloaded."""


class ClusterError(CocktailError):
    """A Dask cluster is unreachable, or cannot run the extraction."""


class StoreError(CocktailError):
    """The store is missing the requested data, or is inconsistent."""


class CorruptFileError(StoreError):
    """A file in the store cannot be read."""


class WriteError(CocktailError):
    """A store or a model directory is not writable."""


class SearchError(CocktailError):
    """No head can be selected with these features or these settings."""


class ModelError(CocktailError):
    """A fused model cannot be written or loaded."""


def get_first_line(error: object) -> str:
    """Return the first line of another library's `error`, truncated for quoting in a message."""
    return str(error).strip().partition("\n")[0][:200]
