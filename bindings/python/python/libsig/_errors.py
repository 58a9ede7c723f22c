"""The exceptions. Each stands for the library's kind of error with the same name."""


class Error(Exception):
    """The base of libsig's exceptions."""

    offset: int | None = None
    """The byte of a call's JSON at which the fault is."""
    index: int | None = None
    """The position of the call at fault, in a list of calls."""


class InvalidArgumentError(Error, ValueError):
    """A value that the function cannot take, such as an empty name or an index out of range."""


class InvalidJsonError(Error, ValueError):
    """Text or data that had to be JSON and is not."""


class LimitError(Error, ValueError):
    """Input past one of the library's limits."""


class FormatError(Error, ValueError):
    """JSON that is not the provider's message, the tool list or the snapshot that it was said to be."""


class UnsupportedError(Error, ValueError):
    """Something that this build or release cannot do, such as opening a newer snapshot."""


class DuplicateError(Error, ValueError):
    """The name is already registered."""


class NotFoundError(Error, LookupError):
    """Nothing has that name."""


class OwnedBySourceError(Error, ValueError):
    """The tool belongs to a source, and goes only with it."""


class BusyError(Error, RuntimeError):
    """The context has an open round, the round is being run already, or the call is held."""


class AnsweredError(Error, RuntimeError):
    """The call already has its result, or must not run."""


# A traceback should show the name by which to catch it.
for _class in (Error, *Error.__subclasses__()):
    _class.__module__ = "libsig"
