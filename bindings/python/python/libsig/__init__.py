"""The tool layer of an LLM agent: a loop guard, call signatures, a registry of tools, and rounds of calls."""

from ._native import VERSION as _VERSION

__version__ = _VERSION

# The public names are listed in _api.py, which is imported when the first of them is used. The `sig` command needs
# none, and starts sooner without them and without `typing`.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from ._api import *
    from ._api import __all__ as __all__
else:

    def _load() -> None:
        from . import _api

        globals().update({name: getattr(_api, name) for name in _api.__all__}, __all__=_api.__all__)
        # Python looks up a module's names faster if it has no such hook.
        globals().pop("__getattr__", None)

    def __getattr__(name: str) -> object:
        # `from . import _thread_driver` asks here before it imports, also while _api.py is loading.
        if name == "__all__" or not name.startswith("_"):
            _load()
        if name not in globals():
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return globals()[name]

    def __dir__() -> list[str]:
        _load()
        return [name for name in globals() if name != "TYPE_CHECKING"]
