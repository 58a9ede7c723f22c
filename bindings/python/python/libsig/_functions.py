"""Ordinary functions as tools."""

import functools
import inspect
import sys
from collections.abc import Callable
from typing import Any, get_type_hints

from ._job import Job
from ._schemas import Schema, schema_of_parameters

if sys.version_info >= (3, 14):
    from annotationlib import Format

    # Otherwise one name that only type checkers import makes the whole signature fail.
    _signature_of = functools.partial(inspect.signature, annotation_format=Format.FORWARDREF)
else:
    _signature_of = inspect.signature


class FunctionTool:
    """Calls a function with a job's arguments as keywords. A parameter that is annotated `Job` gets the job."""

    def __init__(self, function: Callable[..., object]) -> None:
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError(f"{function!r} is a generator, and a tool must return its result")
        self.function = function
        # What the host has bound, such as a connection or a user's id, is not for the model to see or to change.
        self._bound_names: set[str] = set()
        while isinstance(function, functools.partial):
            self._bound_names |= function.keywords.keys()
            function = function.func
        self._inner = function
        self._job_names = [parameter.name for parameter in self._parameters() if self._takes_job(parameter)]

    def name_and_description(self) -> dict[str, Any]:
        # A partial has its class's docstring, and no name, unless `update_wrapper` has given it the function's.
        named = self.function if hasattr(self.function, "__name__") else self._inner
        return {"name": getattr(named, "__name__", ""), "description": inspect.getdoc(named) or ""}

    def schema(self) -> Schema:
        parameters = [parameter for parameter in self._parameters() if parameter.name not in self._job_names]
        return schema_of_parameters(parameters, self._resolve)

    def _parameters(self) -> list[inspect.Parameter]:
        parameters = _signature_of(self.function).parameters.values()
        for parameter in parameters:
            if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL):
                raise TypeError(f"parameter {parameter.name!r} takes no keyword, and a tool's arguments are keywords")
        return [parameter for parameter in parameters if parameter.name not in self._bound_names]

    def _takes_job(self, parameter: inspect.Parameter) -> bool:
        try:
            return self._resolve(parameter.annotation) in (Job, Job | None)
        except NameError:
            # A function that only annotates with these names may import them only for type checkers.
            text = getattr(parameter.annotation, "__forward_arg__", parameter.annotation)
            return text in ("Job", "Job | None", "libsig.Job", "libsig.Job | None")

    def _resolve(self, annotation: object) -> object:
        """An annotation may be a string. Each is resolved by itself, since the others may not exist at run time."""
        function = inspect.unwrap(self._inner)
        if not inspect.isroutine(function):
            function = inspect.unwrap(type(function).__call__)
        holder = type("Holder", (), {"__annotations__": {"it": annotation}})
        return get_type_hints(holder, getattr(function, "__globals__", {}), {}, include_extras=True)["it"]

    def __call__(self, job: Job) -> object:
        if not isinstance(job.arguments, dict):
            raise TypeError("the arguments must be a JSON object")
        if bound := sorted(self._bound_names & job.arguments.keys()):
            raise TypeError(f"{job.tool}() got an unexpected keyword argument {bound[0]!r}")
        return self.function(**(job.arguments | dict.fromkeys(self._job_names, job)))


def is_async(code: object) -> bool:
    """Whether calling `code` only makes a coroutine, and so cannot hold up an event loop."""
    function = code.function if isinstance(code, FunctionTool) else code
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
