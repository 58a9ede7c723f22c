import asyncio
import sys

import pytest

import libsig


@pytest.fixture(params=[True, False], ids=["rust", "pure"])
def manager(request):
    return libsig.ToolCallSignatureManager(use_rust=request.param)


@pytest.fixture
def unraisable(monkeypatch):
    """The messages of the exceptions that hooks have raised."""
    messages = []
    monkeypatch.setattr(sys, "unraisablehook", lambda report: messages.append(str(report.exc_value)))
    return messages


@pytest.fixture
def registry():
    return libsig.Registry()


@pytest.fixture
def context():
    return libsig.Context()


@pytest.fixture(params=["threads", "asyncio"])
def dispatch(request, context, registry):
    """Dispatches calls to all the tools of the registry, with each driver."""

    def with_threads(*calls, **options):
        return context.dispatch(registry.all(), calls, **options)

    def with_asyncio(*calls, **options):
        return asyncio.run(context.adispatch(registry.all(), calls, **options))

    return with_threads if request.param == "threads" else with_asyncio
