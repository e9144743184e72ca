import os
from pathlib import Path

import pytest
from folders import TEMPLATE

from labkit.folder import workspace
from labkit.report import assemble, build


def pytest_collection_modifyitems(items):
    """Start with the files that take longest, so that both workers finish together."""
    longest = ("browser", "release", "assignment", "typeset")
    items.sort(key=lambda item: not any(word in item.path.name for word in longest))


@pytest.fixture(scope="session")
def reference():
    """The folder of public data sets, which the project does not ship."""
    folder = os.environ.get("LABKIT_REFERENCE_DATA")
    if not folder:
        pytest.skip("set LABKIT_REFERENCE_DATA to the folder of public data (see CONTRIBUTING.md)")
    return Path(folder)


@pytest.fixture
def home(tmp_path, tmp_path_factory, monkeypatch):
    """An empty working folder, with a small template and none of the lab's own notebooks."""
    template = tmp_path_factory.mktemp("template") / "template.md"
    template.write_text(TEMPLATE, encoding="utf-8")
    monkeypatch.setattr(assemble, "TEMPLATE", template)
    monkeypatch.setattr(workspace, "shipped_notebooks", list)
    return tmp_path


@pytest.fixture
def no_kernel(monkeypatch):
    """Build from the outputs that the cells were given."""
    monkeypatch.setattr(build, "execute", lambda notebooks, **options: None)
