"""Ordinary functions as tools."""

import inspect
from collections.abc import Callable
from typing import get_type_hints

from ._job import Job
from ._schemas import Schema, schema_of_parameters


class FunctionTool:
    """Calls a function with a job's arguments as keywords. A parameter that is annotated `Job` gets the job."""

    def __init__(self, function: Callable[..., object]) -> None:
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError(f"{function!r} is a generator, and a tool must return its result")
        self.function = function
        self._job_names = [parameter.name for parameter in self._parameters() if parameter.annotation is Job]

    def _parameters(self) -> list[inspect.Parameter]:
        parameters = inspect.signature(self.function).parameters.values()
        for parameter in parameters:
            if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.VAR_POSITIONAL):
                raise TypeError(f"parameter {parameter.name!r} takes no keyword, and a tool's arguments are keywords")
        return [parameter.replace(annotation=self._resolve(parameter.annotation)) for parameter in parameters]

    def _resolve(self, annotation: object) -> object:
        """An annotation may be a string. Each is resolved by itself, since the return type may not exist at run time."""
        function = inspect.unwrap(getattr(self.function, "func", self.function))
        holder = type("Holder", (), {"__annotations__": {"it": annotation}})
        return get_type_hints(holder, getattr(function, "__globals__", {}), {}, include_extras=True)["it"]

    def schema(self) -> Schema:
        return schema_of_parameters([it for it in self._parameters() if it.name not in self._job_names])

    def __call__(self, job: Job) -> object:
        if not isinstance(job.arguments, dict):
            raise TypeError("the arguments must be a JSON object")
        return self.function(**(job.arguments | dict.fromkeys(self._job_names, job)))


def is_async(code: object) -> bool:
    """Whether calling `code` only makes a coroutine, and so cannot hold up an event loop."""
    function = code.function if isinstance(code, FunctionTool) else code
    return inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
