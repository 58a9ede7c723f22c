"""The adapters without their frameworks. Those with them are in adapters/."""

import importlib
import re
import sys

import pytest


@pytest.mark.parametrize(
    ("adapter", "framework", "extra"),
    [
        ("langchain", "langchain", "langchain"),
        ("pydantic_ai", "pydantic_ai", "pydantic-ai"),
        ("openai_agents", "agents", "openai-agents"),
        ("adk", "google", "adk"),
    ],
)
def test_a_missing_framework_is_named_with_its_extra(adapter, framework, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, framework, None)
    with pytest.raises(ImportError, match=re.escape(f"pip install 'libsig[{extra}]'") + f".*{framework}"):
        importlib.import_module(f"libsig.{adapter}")
