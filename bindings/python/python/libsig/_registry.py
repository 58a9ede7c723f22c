"""The registry of tools and sources, and the views that agents get of it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict, TypeVar, overload

from . import _native
from ._declarations import Declaration
from ._functions import FunctionTool
from ._job import Job
from ._types import Access, Effect, Mode

if TYPE_CHECKING:
    from typing_extensions import Unpack

Tool = Callable[[Job], object]
Source = Callable[[list[Job]], object]
_Function = TypeVar("_Function", bound=Callable[..., object])


class _DeclarationFields(TypedDict, total=False):
    name: str
    description: str
    schema: str | dict[str, Any]
    effect: Effect
    idempotent: bool
    access: Access
    ignored_arguments: Sequence[str]
    aliases: Sequence[str]
    timeout: float | None
    provider_fields: str | dict[str, Any]


@dataclass(frozen=True, slots=True)
class Entry:
    """A registered tool."""

    declaration: Declaration
    source: str | None
    code: Callable[[Any], object] | None


class Registry:
    """The tools and sources of a host. Any thread may use it."""

    def __init__(self, *, validate_arguments: bool = False, view_cache_size: int = 1024) -> None:
        self._native = _native.Registry(validate_arguments, view_cache_size)
        self._options: dict[str, Any] = {"validate_arguments": validate_arguments, "view_cache_size": view_cache_size}
        # It is reentrant because letting go of a tool may run its `__del__`.
        self._lock = threading.RLock()
        self._entries: dict[str, Entry] = {}
        self._sources: dict[str, list[str]] = {}
        # The copy of the entries that views share, until the next change.
        self._entries_for_views: dict[str, Entry] | None = None

    @overload
    def tool(self, function: _Function, /, **fields: Unpack[_DeclarationFields]) -> _Function: ...
    @overload
    def tool(
        self, function: None = None, /, **fields: Unpack[_DeclarationFields]
    ) -> Callable[[_Function], _Function]: ...
    def tool(self, function: Callable[..., object] | None = None, /, **fields: Any) -> object:
        """Registers a plain or async function, which gets the model's arguments as keywords. It is also a decorator.

        The function gives the tool's name, description and schema, unless `fields` has them.
        """
        if function is None:
            return lambda function: self.tool(function, **fields)
        if fields.get("freeform"):
            raise TypeError("a freeform tool has no keywords: use register(), and read job.invocation.arguments_text")
        code = FunctionTool(function)
        if "schema" not in fields:
            fields["schema"] = code.schema()
        self.register(Declaration(**(code.name_and_description() | fields)), code)
        return function

    def register(self, declaration: Declaration, code: Tool | None = None) -> None:
        """Registers a tool whose code takes a `Job`. Without code, the host runs its calls itself."""
        _check_callable(code)
        with self._lock:
            self._native.register(declaration)
            self._entries[declaration.name] = Entry(declaration, None, code)
            self._entries_for_views = None

    def register_source(self, name: str, declarations: Iterable[Declaration], code: Source | None = None) -> None:
        """Registers many tools, or none, whose code takes a list of jobs and completes each."""
        self._set_source(self._native.register_source, name, list(declarations), code)

    def replace_source(self, name: str, declarations: Iterable[Declaration], code: Source | None = None) -> None:
        """Replaces a source and its tools in one step. Views already handed out keep the old one."""
        self._set_source(self._native.replace_source, name, list(declarations), code)

    def _set_source(
        self, change: Callable[[str, list[Declaration]], None], name: str, tools: list[Declaration], code: Source | None
    ) -> None:
        _check_callable(code)
        with self._lock:
            change(name, tools)
            removed = self._remove(self._sources.get(name, ()))
            self._sources[name] = [tool.name for tool in tools]
            self._entries |= {tool.name: Entry(tool, name, code) for tool in tools}
        del removed

    def unregister(self, name: str) -> None:
        """Removes a single tool."""
        with self._lock:
            self._native.unregister(name)
            self._remove([name])

    def unregister_source(self, name: str) -> None:
        """Removes a source with all its tools."""
        with self._lock:
            self._native.unregister_source(name)
            self._remove(self._sources.pop(name))

    def _remove(self, names: Iterable[str]) -> list[Entry]:
        self._entries_for_views = None
        return [self._entries.pop(name) for name in names]

    def all(self) -> View:
        """A view of every tool, whatever its access."""
        with self._lock:
            return self._view_of(self._native.all())

    def view(
        self,
        *,
        mode: Mode = "none",
        allow: Sequence[str] = (),
        deny: Sequence[str] = (),
        effects: Sequence[Effect] = (),
        is_admin: bool = False,
        agent_id: str = "",
        binding: int | None = None,
    ) -> View:
        """The tools that a filter admits. Views are cached, so asking on every turn is cheap."""
        with self._lock:
            return self._view_of(self._native.view(mode, allow, deny, effects, is_admin, agent_id, binding))

    def _view_of(self, native: _native.View) -> View:
        if self._entries_for_views is None:
            self._entries_for_views = self._entries.copy()
        return View(native, self._entries_for_views, self._options)

    @property
    def cached_views(self) -> int:
        return self._native.cached_views()

    def clear_views(self, agent_id: str | None = None) -> None:
        """Forgets the cached views of one agent, or of all."""
        self._native.clear_views(agent_id)

    def get(self, name: str) -> Entry | None:
        return self._entries.get(name)

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __len__(self) -> int:
        return len(self._entries)

    def __reduce__(self) -> tuple[object, ...]:
        with self._lock:
            return _registry_of, (list(self._entries.values()), list(self._sources), self._options)


class View(Mapping[str, Entry]):
    """The tools that one agent may see and call, by name and in the order of their names. It never changes."""

    def __init__(self, native: _native.View, entries: dict[str, Entry], registry_options: dict[str, Any]) -> None:
        self._native = native
        self._entries = entries
        self._registry_options = registry_options

    def __getitem__(self, name: str) -> Entry:
        entry = self._entries[name]
        if not self._native.has(name):
            raise KeyError(name)
        return entry

    def __iter__(self) -> Iterator[str]:
        return iter(self._native.names())

    def __len__(self) -> int:
        return len(self._native)

    def __repr__(self) -> str:
        return f"<View of {list(self)}>"

    def __reduce__(self) -> tuple[object, ...]:
        return Registry.all, (_registry_of(list(self.values()), [], self._registry_options),)


@overload
def native_view(view: View) -> _native.View: ...
@overload
def native_view(view: None) -> None: ...
def native_view(view: View | None) -> _native.View | None:
    if view is not None and not isinstance(view, View):
        raise TypeError(f"the view must be a libsig.View, such as registry.view(), not {type(view).__name__}")
    return None if view is None else view._native


def _check_callable(code: Tool | Source | None) -> None:
    is_usable = code is None or callable(code)
    if not is_usable:
        raise TypeError(f"the code must be callable, not {type(code).__name__}")


def _registry_of(entries: list[Entry], sources: list[str], options: dict[str, Any]) -> Registry:
    registry = Registry(**options)
    by_source: dict[str, list[Entry]] = {name: [] for name in sources}
    for entry in entries:
        if entry.source is None:
            registry.register(entry.declaration, entry.code)
        else:
            by_source.setdefault(entry.source, []).append(entry)
    for name, members in by_source.items():
        registry.register_source(name, [entry.declaration for entry in members], members[0].code if members else None)
    return registry
