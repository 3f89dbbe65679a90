import os
import re
import shutil
import subprocess
import sys
import sysconfig

import click
import pytest
from support import ROOT, SAMPLE, UNSEEN_HAM, UNSEEN_SPAM, program

import spamscore
from spamscore.cli.commands import COMMANDS
from spamscore.cli.commands import spamscore as group

DOCS = "\n".join(path.read_text() for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")])


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, **options).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_runs_outside_the_checkout(source, tmp_path):
    project = tmp_path / "project"
    for name in ("spamscore", "manual", "docs"):
        shutil.copytree(ROOT / name, project / name)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, project)
    if source == "git":
        git = [program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.org"]
        for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
            run(*git, *step, cwd=project)
        what = f"git+{project.as_uri()}"
    else:
        run(sys.executable, "-m", "build", "--wheel", "--no-isolation", project)
        (what,) = project.glob("dist/*.whl")
    target = tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-build-isolation"]
    run(*pip, "--no-index", "--target", target, what)
    shutil.rmtree(project)
    # Without site, the editable checkout is not on the path, though the libraries are.
    settings = {"PYTHONPATH": os.pathsep.join([str(target), sysconfig.get_path("purelib")])}
    command = [sys.executable, "-S", target / "bin/spamscore", "--home", tmp_path / "home"]
    run(*command, "train", SAMPLE, env=settings, cwd=tmp_path)
    stamped = run(*command, "classify", input=UNSEEN_HAM, env=settings, cwd=tmp_path)
    assert stamped.startswith(b"X-Spamscore-Verdict: ham")
    assert (target / "spamscore/py.typed").exists()
    manual = run(program("man"), "spamscore", env={"PATH": f"{target / 'bin'}:{os.defpath}"})
    assert b"--allow-tell" in manual
    for name in ("bash-completion/*/spamscore", "zsh/*/_spamscore", "fish/*/spamscore.fish"):
        assert list(target.glob(f"share/{name}"))


def options_in(text):
    return set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", text))


def documented_options(name, pages):
    """Those in the command's section of the reference, or shown after its name on any page."""
    own = rf"`spamscore {name}[ `].*?|Shared options"
    sections = re.findall(rf"(?ms)^## (?:{own})$(.*?)(?=^## |\Z)", pages)
    rows = re.findall(r"(?m)^\| (`.*?`) \|", "".join(sections))
    uses = re.findall(rf"(?:`|\bspamscore ){name} ([^`|;&(\n]*)", pages)
    return options_in(" ".join(rows + uses))


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_option_is_documented(name):
    command = group.get_command(click.Context(group), name)
    assert re.search(rf"spamscore {name}(?![\w-])", DOCS)
    options = {option for each in command.params for option in each.opts if option[0] == "-"}
    assert options - documented_options(name, DOCS) == set()


def test_an_option_counts_as_documented_only_whole_and_for_its_own_command():
    pages = (
        "## `spamscore serve`\n| `--allow-tell` | Unlike `--allow`. |\n"
        "## `spamscore train-site [USER]...`\n| `--watch` | Stays. |\n"
        "## Use\nRun `train --quiet` or `train-site --all`, but not with `--force`.\n"
    )
    assert documented_options("serve", pages) == {"--allow-tell"}
    assert documented_options("train", pages) == {"--quiet"}
    assert documented_options("train-site", pages) == {"--watch", "--all"}


@pytest.mark.parametrize("name", COMMANDS)
def test_the_docs_give_a_command_no_option_that_it_lacks(name):
    context = click.Context(group, help_option_names=["-h", "--help"])
    real = {o for each in group.get_command(context, name).get_params(context) for o in each.opts}
    assert documented_options(name, DOCS) - real <= documented_options("none", DOCS)  # the shared


def test_links_between_the_docs_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for link in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


def test_every_public_name_loads_and_is_documented():
    reference = (ROOT / "docs/api.md").read_text()
    for name in spamscore.__all__:
        assert callable(getattr(spamscore, name))
        assert f"`{name}" in reference


def test_the_library_does_what_the_commands_do(trained, tmp_path):
    home = tmp_path / "library"
    assert spamscore.train([SAMPLE], home=home).learned == {"spam": 42, "ham": 52}
    assert (home / "model.json").read_bytes() == (trained.home / "model.json").read_bytes()
    stamped = trained.run("classify", stdin=UNSEEN_SPAM).stdout
    assert spamscore.Classifier(home).stamp(UNSEEN_SPAM) == stamped
    explained = trained.json("explain", stdin=UNSEEN_SPAM)
    assert spamscore.explain(UNSEEN_SPAM, home).as_json() == explained
    (verdict,) = spamscore.classify([ROOT / "corpora/unseen/spam.eml"], home)
    assert verdict.bits == explained["bits"]
    assert spamscore.status(home).words == trained.json("status")["words"]
