"""What a tool says about itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ._types import Access, Effect


@dataclass(frozen=True, slots=True)
class Declaration:
    """A tool as the model sees it, and what libsig needs to know to plan its calls."""

    name: str
    description: str = ""
    schema: str | dict[str, Any] = ""
    """The JSON Schema of its arguments. Empty means any object."""
    effect: Effect = "unknown"
    idempotent: bool = False
    access: Access = "open"
    freeform: bool = False
    """Its input is text, not JSON."""
    ignored_arguments: Sequence[str] = ()
    """JSON pointers, such as "/reason", that the guard leaves out when it compares calls."""
    aliases: Sequence[str] = ()
    """Other names that it is known by. Only deny patterns look at them."""
    timeout: float | None = None
    """The seconds that a call has, in place of its round's timeout."""
    provider_fields: str | dict[str, Any] = ""
    """More fields for its entry in a provider's tool list, by format: `{"anthropic": {"defer_loading": True}}`."""
