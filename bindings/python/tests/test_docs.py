"""The examples of the manual."""

import doctest
from pathlib import Path


def test_the_examples_give_what_they_show():
    page = (Path(__file__).parents[3] / "docs/python.md").read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(page.replace("```", "\n"), {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0 and failed == 0
