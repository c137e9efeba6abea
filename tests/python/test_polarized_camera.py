"""The simulator's polarization chart, as sent and through polar=."""

import gpugrab
import numpy as np
import pytest
from PIL import Image

COLOUR = np.array([200, 120, 60])
GREY = COLOUR @ [0.299, 0.587, 0.114]

# The chart's six by six squares, of 80 pixels each.
DEGREE, ANGLE = np.meshgrid(np.arange(6) / 5, np.arange(6) * 30.0, indexing="ij")


def behind(polarizer):
    return (1 + DEGREE * np.cos(np.radians(2 * (polarizer - ANGLE)))) / 2


@pytest.fixture
def take(tmp_path):
    Image.new("RGB", (480, 480), tuple(COLOUR.tolist())).save(tmp_path / "wall.png")

    def take(pixel_format, pipeline, backend="cpu"):
        with gpugrab.Camera(f"sim:{tmp_path}/wall.png") as camera:
            camera["PixelFormat"] = pixel_format
            with gpugrab.Stream(camera, pipeline, backend=backend) as stream:
                return np.array(stream.pop().numpy(), float)

    return take


@pytest.mark.parametrize("kind", ["Polarized", "BayerRGPolarized"])
@pytest.mark.parametrize(("suffix", "depth"), [("8", 8), ("10p", 10), ("12p", 12), ("16", 16)])
def test_every_sample_follows_malus_law(take, kind, suffix, depth):
    cells = COLOUR[[[0, 1], [1, 2]]] if kind.startswith("Bayer") else np.full((2, 2), GREY)
    light = np.tile(cells, (120, 120)) * (2**depth - 1) / 255
    samples = take(kind + suffix, "output=samples")

    for (y, x), polarizer in np.ndenumerate([[90, 45], [135, 0]]):
        expected = light * np.kron(behind(polarizer), np.ones((40, 40)))
        np.testing.assert_allclose(samples[y::2, x::2], expected, atol=0.51, rtol=0)


def test_the_built_in_scene_lies_under_the_same_chart():
    with gpugrab.Camera("sim") as camera:
        camera.set(PixelFormat="Polarized16", Width=480, Height=480)
        with gpugrab.Stream(camera, "output=samples", backend="cpu") as stream:
            samples = np.array(stream.pop().numpy(), float)
    at_0, at_90 = samples[41::80, 41::80], samples[40::80, 40::80]
    np.testing.assert_allclose(at_0 / (at_0 + at_90), behind(0), atol=1e-3)


@pytest.fixture(params=["Polarized12p", "BayerRGPolarized12p"])
def measure(request, take, backend):
    """Gives the middle of each square by component and channel, and the light in each channel."""
    light = COLOUR if request.param.startswith("Bayer") else np.array([GREY])

    def measure(polar):
        planes = take(request.param, f"polar={polar} output=chw32f", backend)
        return planes[..., 20::40, 20::40].reshape(-1, len(light), 6, 6), light[:, None, None] / 255

    return measure


def test_intensity_is_half_the_light_everywhere(measure):
    (found,), light = measure("intensity")
    np.testing.assert_allclose(found, light * np.full((6, 6), 0.5), atol=2e-4)


def test_the_degree_is_the_charts(measure):
    (found,), _ = measure("dolp")
    np.testing.assert_allclose(found, [DEGREE] * len(found), atol=2e-3)


def test_the_angle_is_the_charts(measure):
    (found,), _ = measure("aolp")
    # The first row is unpolarized, and 180 degrees are 0.
    np.testing.assert_allclose((180 * found - ANGLE + 90)[:, 1:] % 180, 90, atol=0.25)


def test_the_stokes_vector_is_the_charts(measure):
    found, light = measure("stokes")
    twice = np.radians(2 * ANGLE)
    parts = [np.ones((6, 6)), DEGREE * np.cos(twice), DEGREE * np.sin(twice)]
    np.testing.assert_allclose(found, [light * part for part in parts], atol=4e-4)


def test_the_angles_come_in_rising_order(measure):
    found, light = measure("angles")
    expected = [light * behind(polarizer) for polarizer in (0, 45, 90, 135)]
    np.testing.assert_allclose(found, expected, atol=2e-4)
