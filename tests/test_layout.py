"""The order of imports, as docs/development.md gives it."""

import ast
import re
from graphlib import TopologicalSorter

from support import ROOT

SOURCE = ROOT / "spamscore"
PLUMBING = {"errors", "home", "parallel"}
ENTRY_POINTS = {"__init__", "__main__"}


def documented_order():
    page = (ROOT / "docs/development.md").read_text()
    table = page.partition("## Layout")[2].partition("\n## ")[0]
    cells = re.findall(r"(?m)^\| (`.*?) \|", table)
    return [name for cell in cells for name in re.findall(r"`(\w+)(?:/|\.py)`", cell)]


def name_of(path):
    return ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__")


MODULES = {name_of(path): path for path in SOURCE.rglob("*.py")}


def imports_of(path):
    """Every module of ours that it imports, inside functions and for type checking too."""
    found = set()
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            found |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                found.add(inner if inner.removeprefix("spamscore.") in MODULES else node.module)
    ours = {name for name in found if name.partition(".")[0] == "spamscore"}
    return {name.removeprefix("spamscore").lstrip(".") or "__init__" for name in ours}


IMPORTS = {name: imports_of(path) for name, path in MODULES.items()}


def test_only_plumbing_is_loose_and_every_package_is_documented():
    assert {path.stem for path in SOURCE.glob("*.py")} == PLUMBING | ENTRY_POINTS
    top_level = {name.partition(".")[0] for name in MODULES} - ENTRY_POINTS
    assert sorted(documented_order()) == sorted(top_level)


def test_a_package_imports_only_those_above_it_in_the_table():
    rank = {name: number for number, name in enumerate([*documented_order(), *ENTRY_POINTS])}
    upward = [
        f"{module} imports {other}"
        for module, others in IMPORTS.items()
        for other in others
        if rank[other.partition(".")[0]] > rank[module.partition(".")[0]]
    ]
    assert upward == []
    assert "score.classifier" in IMPORTS["cli.deliver"]  # which is inside a function


def test_no_modules_import_one_another_in_a_circle():
    assert set(TopologicalSorter(IMPORTS).static_order()) == set(MODULES)


def test_scanning_reaches_mail_only_through_the_mailbox_protocol():
    of_files = {
        f"mailboxes.{name}" for name in ("local", "layout", "mail_files", "sources", "mbox")
    }
    for module, path in MODULES.items():
        if module.startswith("scan."):
            assert not IMPORTS[module] & of_files, module
            assert not re.search(r"(?m)^(import|from) (os|pathlib|glob)\b", path.read_text()), (
                module
            )


def test_the_files_that_the_page_names_exist():
    page = (ROOT / "docs/development.md").read_text()
    named = set(re.findall(r"`([\w/]+\.py)`", page))
    assert len(named) > 40
    assert [
        name for name in named if not ((SOURCE / name).exists() or (ROOT / name).exists())
    ] == []
