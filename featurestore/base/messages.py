"""Messages that refer to arguments and calls. They use Python syntax, which the CLI converts to options."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Argument:
    """A reference to an argument of a public function or class, optionally with a value."""

    name: str
    value: object = None

    def __str__(self) -> str:
        return f"`{self.name}`" if self.value is None else f"{self.name}={self.value!r}"


@dataclass(frozen=True)
class Call:
    """A call of a public function that the user should run."""

    function: str
    arguments: tuple[Argument, ...]

    def __str__(self) -> str:
        return f"`{self.function}({', '.join(map(str, self.arguments))})`"


MessagePart = str | Argument | Call


class Message(str):
    """A string that keeps the parts that it was joined from. Nested messages are flattened."""

    parts: list[MessagePart]

    def __new__(cls, *parts: MessagePart) -> "Message":
        """Join `parts` into the text, and keep them, with those of nested messages flattened."""
        message = super().__new__(cls, "".join(map(str, parts)))
        message.parts = [subpart for part in parts for subpart in getattr(part, "parts", [part])]
        return message

    def format_parts(self, format_reference: Callable[[Argument | Call], str]) -> str:
        """Return the text, with each `Argument` and `Call` formatted by `format_reference`."""
        return "".join(part if isinstance(part, str) else format_reference(part) for part in self.parts)


def join_message_parts(parts: Iterable[MessagePart], separator: str = ", ") -> Message:
    """Return `parts` joined by `separator`, as a `Message`."""
    separated_parts: list[MessagePart] = []
    for part in parts:
        separated_parts += [separator, part]
    return Message(*separated_parts[1:])
