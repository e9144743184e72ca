"""Windows' own traps, checked on any system."""

import os
import re
import sysconfig
import tempfile
from importlib.metadata import distributions
from pathlib import Path
from types import SimpleNamespace

import pytest
from folders import read

from labkit.report.publish import check_writable

ROOT = Path(__file__).parent.parent
READMES = ["README.md", "README.zh.md"]
LONGEST_PATH = 259  # characters; MAX_PATH counts a closing zero
LONG_HOME = r"C:\Users\twenty-letters-in-it.DESKTOP-ABC1234"
LONGEST_CLONE = re.compile(r"clone's path has over (\d+) characters")


def longest_installed_path():
    """The longest path in this environment, from its root, as Windows would lay it out."""
    packages = sysconfig.get_path("purelib")
    files = [file for package in distributions(path=[packages]) for file in package.files or []]
    return max((_on_windows(file) for file in files), key=len)


def _on_windows(file):
    if file.parts[0] == "..":  # a script or a data file, outside site-packages
        return "\\".join(part for part in file.parts if part != "..")
    return "\\".join(["Lib", "site-packages", *file.parts])


@pytest.mark.parametrize("page", [*READMES, ".github/workflows/readme.yml"])
def test_no_student_is_told_to_install_in_editable_mode(page):
    """That writes the folder's path in UTF-8, and Python before 3.12.4 reads it as GBK."""
    installs = re.findall(r"pip install ([^`\n]*)", read(ROOT / page))
    assert installs
    assert not {"-e", "--editable"}.intersection(" ".join(installs).split())


@pytest.mark.parametrize("page", READMES)
def test_every_installed_file_fits_in_the_readmes_environment(page):
    [environment] = re.findall(r'py -m venv "?([^"`\n]+)', read(ROOT / page))
    assert environment.startswith("%USERPROFILE%")  # so the project's own path does not count
    root = environment.replace("%USERPROFILE%", LONG_HOME)
    assert len(rf"{root}\{longest_installed_path()}") <= LONGEST_PATH


def test_every_installed_file_fits_in_the_longest_clone_that_the_readme_allows():
    clone = "c" * int(LONGEST_CLONE.search(read(ROOT / "README.md"))[1])
    assert len(rf"{clone}\.venv\{longest_installed_path()}") <= LONGEST_PATH


def test_a_folder_that_cannot_be_written_is_tried_once(tmp_path, monkeypatch):
    """There `os.access` calls any folder writable, so `tempfile` would try name after name."""
    tried = []

    def refuse(path, *arguments, **options):
        tried.append(path)
        raise PermissionError(13, "Access is denied")

    windows = SimpleNamespace(**vars(os) | {"name": "nt", "open": refuse})
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "_os", windows)
        patch.setattr(tempfile, "TMP_MAX", 100)  # not Windows' two thousand million
        patch.setattr(Path, "open", refuse)
        with pytest.raises(OSError, match="cannot write report.md .Access is denied"):
            check_writable(tmp_path, ["report.md"])
    assert len(tried) == 1


def test_trying_a_folder_leaves_nothing_in_it(tmp_path):
    check_writable(tmp_path, ["report.md"])
    assert list(tmp_path.iterdir()) == []
