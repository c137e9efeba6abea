import ctypes
import os
import select
import sys

import gpugrab
import numpy as np
import pytest


def has_gpu():
    try:
        gpugrab.Stream(gpugrab.Feed("Mono8", 8, 8), backend="cuda").start()
    except gpugrab.NoGpuError:
        assert not os.environ.get("GPUGRAB_REQUIRE_GPU")
        return False
    return True


@pytest.fixture(scope="session")
def gpu():
    if not has_gpu():
        pytest.skip("there is no GPU")


@pytest.fixture(params=["cpu", "cuda"])
def backend(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture
def picture():
    return np.random.default_rng(1).integers(0, 256, (30, 50), np.uint8)


@pytest.fixture
def feed():
    return gpugrab.Feed("Mono8", 50, 30)


@pytest.fixture
def camera():
    with gpugrab.Camera("sim") as camera:
        camera.set(Width=64, Height=48, AcquisitionFrameRate=200)
        yield camera


@pytest.fixture
def stage_library():
    return os.environ["GPUGRAB_TEST_STAGE"]


@pytest.fixture
def is_signalled():
    """Waits for a stream or a rig as another event loop would."""

    def wait(outlet, seconds):
        if sys.platform != "win32":
            return select.select([outlet], [], [], seconds)[0] == [outlet]
        handle = ctypes.c_void_p(outlet.wait_handle)
        return ctypes.windll.kernel32.WaitForSingleObject(handle, 1000 * seconds) == 0

    return wait
