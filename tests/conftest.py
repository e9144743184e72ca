import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference():
    """The folder of public data sets, which the project does not ship."""
    folder = os.environ.get("LABKIT_REFERENCE_DATA")
    if not folder:
        pytest.skip("set LABKIT_REFERENCE_DATA to the folder of public data (see CONTRIBUTING.md)")
    return Path(folder)
