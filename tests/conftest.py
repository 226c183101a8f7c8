import os

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pytest


@pytest.fixture(params=range(5))
def random(request):
    """Runs a property test on five seeds."""
    return np.random.default_rng(request.param)
