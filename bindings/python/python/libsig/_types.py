"""Types that the compiled module and the pure one share."""

from typing import Protocol, TypeVar


class CallLike(Protocol):
    """Anything with a tool's name and its arguments, such as a call from a provider's SDK."""

    @property
    def name(self) -> str: ...

    @property
    def arguments(self) -> object: ...


AnyCall = TypeVar("AnyCall", bound=CallLike)
