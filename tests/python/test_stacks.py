"""Images that are several, and images that are joined to the one before."""

import gpugrab
import numpy as np
import pytest

TILES = "tiles=22x20+4"


def process(backend, pipeline, picture, format="Mono8", **options):
    feed = gpugrab.Feed(format, *picture.shape[::-1])
    with gpugrab.Stream(feed, pipeline, backend=backend, **options) as stream:
        feed.submit(picture)
        return stream.pop().image


@pytest.mark.parametrize(
    ("rest", "shape"),
    [
        ("output=mono8", (20, 22)),
        ("output=rgb8", (20, 22, 3)),
        ("resize=9x7 output=chw16f", (3, 7, 9)),
        ("output=nv12", (30, 22)),
    ],
)
def test_each_tile_is_its_crop(backend, picture, rest, shape):
    image = process(backend, f"{TILES} {rest}", picture, "BayerRG8", host_copy=True)
    assert image.shape == (6, *shape)
    assert np.array_equal(image.numpy(), image.download())
    for tile, (x, y, width, height) in zip(image.numpy(), image.tiles, strict=True):
        crop = process(backend, f"crop={width}x{height}+{x}+{y} {rest}", picture, "BayerRG8")
        assert np.array_equal(tile, crop.numpy())


@pytest.mark.parametrize(
    ("format", "pipeline", "shape"),
    [
        ("Polarized8", "polar=stokes output=chw32f", (3, 16, 24)),
        ("BayerRGPolarized8", "polar=stokes output=chw32f", (9, 16, 24)),
        ("Polarized8", "polar=angles output=mono8", (4, 16, 24)),
        ("BayerRGPolarized8", "polar=angles output=rgb8", (4, 16, 24, 3)),
        ("BayerRGPolarized8", "polar=angles tiles=24x32+0 output=rgb8", (2, 4, 16, 12, 3)),
        ("Polarized8", "polar=angles tiles=24x32+0 output=chw16f", (2, 4, 16, 12)),
    ],
)
def test_components_are_channels_of_a_tensor_and_otherwise_an_axis(format, pipeline, shape):
    image = process("cpu", pipeline, np.full((32, 48), 100, np.uint8), format)
    assert np.from_dlpack(image).shape == image.shape == shape
    assert image.component_count == (3 if "stokes" in pipeline else 4)


def test_detections_go_back_by_their_tiles(picture):
    image = process("cpu", f"{TILES} resize=11x10", picture)
    assert image.tiles[5] == (28, 10, 22, 20)
    boxes = image.map_to_sensor([[0, 0, 11, 10]] * 3, tile=[5, 0, 5])
    assert np.allclose(boxes, [[28, 10, 50, 30], [0, 0, 22, 20], [28, 10, 50, 30]])
    assert image.map_to_sensor(0, 0, tile=1) == pytest.approx((18.5, 0.5))
    assert image.locate_on_sensor(0, 0, tile=3) == pytest.approx((0.5, 10.5))
    for tile, text in (None, "say which with tile="), (6, "from 0 to 5"), ([0, 1], "shape"):
        with pytest.raises(gpugrab.InvalidError, match=text):
            image.map_to_sensor([[0, 0]], tile=tile)


@pytest.mark.parametrize(
    ("rest", "shape"), [("output=rgb8", (120, 22, 3)), ("output=chw32f", (360, 22))]
)
def test_a_stack_is_saved_from_top_to_bottom(picture, tmp_path, rest, shape):
    image = process("cpu", f"{TILES} {rest}", picture, "BayerRG8")
    image.save(tmp_path / "stack.npy")
    assert np.array_equal(np.load(tmp_path / "stack.npy"), image.numpy().reshape(shape))


def test_odd_nv12_tiles_are_saved_without_padding(picture, tmp_path):
    image = process("cpu", f"{TILES} resize=5x4 output=nv12", picture, "BayerRG8")
    image.save(tmp_path / "stack.raw")
    tight = b"".join(tile[:4, :5].tobytes() + tile[4:].tobytes() for tile in image.numpy())
    assert (tmp_path / "stack.raw").read_bytes() == tight


def test_torch_takes_a_batch_of_tiles(backend, feed, picture):
    stream = gpugrab.Stream(feed, f"{TILES} output=chw32f", backend=backend)
    with gpugrab.Rig([stream], batch=2) as rig:
        feed.submit(picture)
        feed.submit(255 - picture)
        clip = rig.pop()
    assert clip.batch.shape == (2, 6, 1, 20, 22)
    assert np.array_equal(np.rint(255 * clip.numpy()[1, 5, 0]), 255 - picture[10:, 28:])
    assert np.array_equal(pytest.importorskip("torch").from_dlpack(clip).cpu(), clip.numpy())


def test_joined_rows_are_numbered(backend, feed, picture):
    with gpugrab.Stream(feed, "overlap=4", backend=backend) as stream:
        feed.submit(picture)
        feed.submit(255 - picture)
        images = [stream.pop().image, stream.pop().image]
    assert [(each.first_row, each.overlap_rows) for each in images] == [(0, 0), (26, 4)]
    assert np.array_equal(images[1].numpy(), np.vstack([picture[-4:], 255 - picture]))
    assert images[1].map_to_sensor(0, 0) == pytest.approx((0, -4))
