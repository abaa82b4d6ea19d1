import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PUBLISHED = [
    page
    for folder in ("reference", "solvers", "conformance", "reports")
    for page in sorted(ROOT.glob(f"{folder}/*.md"))
]


def name(page):
    return str(page.relative_to(ROOT))


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "Agg")
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    (tmp_path / "page.py").write_text("\n".join(examples(page)), encoding="utf-8")
    runpy.run_path(str(tmp_path / "page.py"), run_name="__main__")


@pytest.mark.parametrize("page", PAGES + PUBLISHED, ids=name)
def test_the_links_lead_somewhere(page):
    targets = re.findall(r"\]\(((?!https?:)[\w./-]+)(?:#[\w-]*)?\)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [name(page) for page in PAGES[1:] if name(page) not in readme] == []
