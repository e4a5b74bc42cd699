import os
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir() and os.environ.get("CI") != "true":
        pytest.skip("the outside data in ../shared/data is absent")
    return SHARED
