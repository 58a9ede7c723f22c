"""The examples of the manual."""

import doctest
from pathlib import Path

import pytest


@pytest.mark.parametrize("name", ["python.md", "audit.md"])
def test_the_examples_give_what_they_show(name):
    page = (Path(__file__).parents[3] / "docs" / name).read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(page.replace("```", "\n"), {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0 and failed == 0
