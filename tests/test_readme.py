import doctest
import re
from pathlib import Path

README = Path(__file__).parents[1] / "README.md"


def test_examples_hold():
    failed, attempted = doctest.testfile(str(README), module_relative=False, encoding="utf-8")
    assert attempted and not failed


def test_links_lead_somewhere():
    links = re.findall(r'(?:\]\(|src=")([^)"]+)', README.read_text(encoding="utf-8"))
    assert links
    assert [link for link in links if not (README.parent / link).exists()] == []
