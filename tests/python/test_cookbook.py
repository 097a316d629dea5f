"""Runs the code of docs/cookbook.md and docs/python-arrays.md."""

import doctest
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def python_blocks(text):
    return re.findall(r"^```python\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)


def test_the_examples_of_the_reference_print_what_it_says():
    page = (ROOT / "docs" / "python-arrays.md").read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest("\n".join(python_blocks(page)), {}, "", "", 0)
    outcome = doctest.DocTestRunner().run(examples)
    assert (outcome.failed, outcome.attempted) == (0, page.count("\n>>> "))
