import os
from pathlib import Path

import pytest

import voxform as vf


@pytest.fixture(scope="session")
def data():
    """The folder of real recordings and shapes that docs/development.md describes."""
    folder = os.environ.get("VOXFORM_DATA")
    if not folder:
        pytest.skip("set VOXFORM_DATA to run the tests on real data")
    return Path(folder)


@pytest.fixture(params=vf.build_config()["available_vector_paths"])
def vector_path(request):
    """Runs a test once on each vector path that this machine has."""
    before = vf.build_config()["vector_path"]
    vf.set_vector_path(request.param)
    yield request.param
    vf.set_vector_path(before)
