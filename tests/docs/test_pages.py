"""Follows the README and the tutorial as a reader would, and checks the manual's links.

A `sh` block is run line by line. A `console` block also shows lines that must be printed, and may
fail if one of them tells of a fault. A `diff` block is applied, and a `python` block is run.
"""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text()
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]


def blocks(text):
    return re.findall(r"^```(\w*)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


class Reader:
    """One terminal in a checkout, as the README's first block leaves it."""

    def __init__(self, folder, sdk):
        self.folder = folder
        self.environment = dict(os.environ)
        built = shutil.ignore_patterns("build", "__pycache__")
        shutil.copytree(ROOT / "examples", folder / "examples", ignore=built)
        (folder / "build").mkdir()
        (folder / "build" / "sdk").symlink_to(sdk)
        (folder / "build" / "dist").symlink_to(ROOT / "build" / "dist")
        self.sh("source build/sdk/set_env.sh")

    def follow(self, text):
        assert blocks(text)
        for language, block in blocks(text):
            getattr(self, language)(block)

    def run(self, command, stdin=""):
        """The environment lasts from one command to the next."""
        done = subprocess.run(
            ["bash", "-c", f"{command} && env -0 >.environment"],
            cwd=self.folder,
            env=self.environment,
            input=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        if done.returncode == 0:
            entries = (self.folder / ".environment").read_text().split("\0")[:-1]
            self.environment = dict(entry.split("=", 1) for entry in entries)
        return done

    def sh(self, block):
        for command in block.splitlines():
            if command.startswith("make "):  # What builds jumar is a step of CI itself.
                assert f"step {command}\n" in (ROOT / ".ci" / "run").read_text()
            else:
                self.console(f"$ {command}")

    def console(self, block):
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            command, *shown = step.splitlines()
            done = self.run(command)
            printed = iter(done.stdout.splitlines())
            assert all(line in printed for line in shown), f"{command} printed:\n{done.stdout}"
            if done.returncode != 0:
                assert re.search(": error: |should be", step), f"{command} failed:\n{done.stdout}"

    def diff(self, block):
        heading, *lines = block.splitlines(keepends=True)
        file = self.folder / heading.removeprefix("--- ").strip()
        old, new = ("".join(line[1:] for line in lines if line[0] != other) for other in "+-")
        assert file.read_text().count(old) == 1
        file.write_text(file.read_text().replace(old, new))

    def python(self, block):
        done = self.run("python", stdin=block)
        assert done.returncode == 0, done.stdout


def examples_of_the_readme():
    for section in re.split(r"^## ", README, flags=re.MULTILINE):
        if blocks(section):
            marks = [pytest.mark.installs] if "pip install" in section else []
            yield pytest.param(section, id=section.splitlines()[0], marks=marks)


@pytest.mark.parametrize("section", list(examples_of_the_readme()))
def test_the_readme(section, sdk, tmp_path):
    Reader(tmp_path, sdk).follow(section)


def test_the_tutorial(sdk, tmp_path):
    Reader(tmp_path, sdk).follow((ROOT / "docs" / "tutorial.md").read_text())


def test_the_chinese_readme_has_the_same_code_links_and_figures():
    def skeleton(text):
        code = [re.sub(r"  # .*", "", block) for _, block in blocks(text)]
        links = sorted(re.findall(r"\]\((?!README)(.*?)\)", text))
        return code, links, sorted(re.findall(r"\d+(?:\.\d+)?", text))

    assert skeleton((ROOT / "README.zh-CN.md").read_text()) == skeleton(README)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)# ]*)#?([^) ]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
            assert anchor in anchors, f"{path}#{anchor}"
