"""Corrections and geometry that follow the camera's sensor."""

import gpugrab
import numpy as np
import pytest

WIDTH, HEIGHT = 192, 128


@pytest.fixture
def scene():
    return np.random.default_rng(2).integers(60, 200, (HEIGHT, WIDTH), np.uint8)


@pytest.fixture
def sensor(scene, tmp_path):
    np.save(tmp_path / "scene.npy", scene)
    with gpugrab.Camera(f"sim:{tmp_path}/scene.npy") as camera:
        camera.set(PixelFormat="Mono8", AcquisitionFrameRate=200)
        yield camera


def grab(source, pipeline, backend):
    with gpugrab.Stream(source, pipeline, backend=backend) as stream:
        return stream.pop().image


def convert(samples, format, pipeline, backend):
    feed = gpugrab.Feed(format, samples.shape[1], samples.shape[0])
    with gpugrab.Stream(feed, pipeline, backend=backend) as stream:
        feed.submit(samples)
        return stream.pop().numpy()


@pytest.fixture
def maps(tmp_path):
    random = np.random.default_rng(3)
    np.save(tmp_path / "dark.npy", random.uniform(0, 40, (HEIGHT, WIDTH)))
    np.save(tmp_path / "flat.npy", random.uniform(180, 250, (HEIGHT, WIDTH)))
    defects = np.zeros((HEIGHT, WIDTH), bool)
    defects[40, 70] = True
    np.save(tmp_path / "defects.npy", defects)
    return " ".join(f"{key}={tmp_path}/{key}.npy" for key in ("dark", "flat", "defects"))


@pytest.mark.parametrize("format", ["Mono8", "BayerGB8"])
def test_full_sensor_maps_follow_the_region(sensor, maps, backend, format):
    sensor["PixelFormat"] = format
    whole = grab(sensor, f"{maps} output=samples", backend).numpy()
    sensor.set(Width=64, Height=48, OffsetX=50, OffsetY=22)
    part = grab(sensor, f"{maps} output=samples", backend).numpy()
    assert np.array_equal(part, whole[22:70, 50:114])


def test_a_full_sensor_map_is_binned_also_in_a_replay(sensor, maps, backend, tmp_path):
    sensor.set(BinningHorizontal=2, BinningVertical=4, Width=32, Height=16, OffsetX=10, OffsetY=6)
    plain = grab(sensor, "output=samples", backend).numpy()
    dark = np.load(tmp_path / "dark.npy").reshape(HEIGHT // 4, 4, WIDTH // 2, 2).mean((1, 3))
    np.save(tmp_path / "binned.npy", dark)
    np.save(tmp_path / "own.npy", dark[6:22, 10:42])

    with gpugrab.Recorder(sensor, tmp_path / "take"):
        grab(sensor, "", backend)
    for source in (sensor, f"replay:{tmp_path}/take"):
        for name in ("dark", "binned", "own"):
            found = grab(source, f"dark={tmp_path}/{name}.npy output=samples", backend).numpy()
            assert np.abs(found - (plain - dark[6:22, 10:42])).max() <= 0.501


def test_a_map_of_another_sensor_is_refused(sensor, backend, tmp_path):
    np.save(tmp_path / "other.npy", np.zeros((480, 640)))
    sensor.set(Width=64, Height=48)
    with pytest.raises(gpugrab.InvalidError, match="sensor of 192x128"):
        grab(sensor, f"dark={tmp_path}/other.npy", backend)


def test_a_lens_model_may_be_the_sensors(sensor, backend):
    lens = "undistort=300,300,96,64,-0.2,0,0,0 output=mono16"
    whole = grab(sensor, lens, backend).numpy().astype(int)
    sensor.set(Width=96, Height=64, OffsetX=20, OffsetY=10)
    part = grab(sensor, f"{lens} lens=sensor", backend).numpy()
    assert np.abs(part[4:-4, 4:-4] - whole[14:70, 24:112]).max() <= 8


@pytest.mark.parametrize("is_reversed", [False, True])
def test_a_pixel_is_located_on_the_sensor(sensor, scene, backend, is_reversed):
    sensor.set(Width=64, Height=48, OffsetX=50, OffsetY=22)
    sensor.set(ReverseX=is_reversed, ReverseY=is_reversed)
    image = grab(sensor, "crop=40x30+8+4 rotate=90", backend)
    x, y = image.locate_on_sensor(5, 7)
    assert image.numpy()[7, 5] == scene[round(y), round(x)]
    assert image.map_to_sensor(5, 7) == (15, 28)

    sensor.set(OffsetX=10, OffsetY=6, BinningHorizontal=2)
    x, y = grab(sensor, "", backend).locate_on_sensor(3, 2)
    assert (x, y) == ((191 - 26.5, 127 - 8) if is_reversed else (26.5, 8))


@pytest.mark.parametrize("balance", ["2,1,1.6", "0.5,1,0.8", "auto"])
@pytest.mark.parametrize(("format", "full", "black"), [("12", 4095, 256), ("8", 255, 16)])
def test_what_arrived_saturated_stays_white(backend, balance, format, full, black):
    mosaic = np.full((64, 256), full, np.uint16 if full > 255 else np.uint8)
    mosaic[32:] = np.tile([[full // 4, full // 2], [full // 2, full // 3]], (16, 128))
    pipeline = f"black={black} balance={balance} output=rgb8"
    assert (convert(mosaic, f"BayerRG{format}", pipeline, backend)[:28] == 255).all()


def test_a_pedestal_keeps_the_mean_of_a_dim_scene(backend, tmp_path):
    noisy = np.random.default_rng(4).normal(101, 6, (128, 128)).round().astype(np.uint16)
    np.save(tmp_path / "dark.npy", np.full(noisy.shape, 100.0))
    found = convert(
        noisy, "Mono12", f"dark={tmp_path}/dark.npy pedestal=50 output=samples", backend
    )
    assert found.mean() - 50 == pytest.approx(noisy.mean() - 100)


def test_arrays_of_points_and_boxes_go_back_to_the_frame(sensor, backend):
    image = grab(sensor, "crop=160x80+8+4 rotate=90 resize=64x64 fit=letterbox", backend)
    points = np.random.default_rng(5).uniform(0, 63, (2, 3, 2)).astype(np.float32)
    one_by_one = [[image.map_to_sensor(*map(float, point)) for point in row] for row in points]
    assert np.array_equal(image.map_to_sensor(np.asfortranarray(points)), one_by_one)

    assert image.content == (16, 0, 32, 64)
    boxes = np.array([[16.0, 0, 48, 64], [16, 0, 32, 16]])
    assert image.map_to_sensor(boxes) == pytest.approx(np.array([[8, 4, 168, 84], [8, 44, 48, 84]]))
    assert boxes[0].tolist() == [16, 0, 48, 64]
    assert image.map_to_sensor(np.zeros((0, 4))).shape == (0, 4)
    assert image.map_to_sensor([]).size == 0
    with pytest.raises(gpugrab.InvalidError, match=r"shape is \(1, 6\)"):
        image.map_to_sensor([[0, 0, 9, 9, 0.9, 1]])


def test_a_box_encloses_an_outline_that_the_lens_bends(sensor, backend):
    image = grab(sensor, "undistort=150,150,95.5,63.5,-0.3,0,0,0", backend)
    # Each side bulges most at its middle, where r is 60 / 150 or 45 / 150.
    across, down = 60 * (1 - 0.3 * 0.4**2), 45 * (1 - 0.3 * 0.3**2)
    expected = [96 - across, 64 - down, 96 + across, 64 + down]
    assert image.map_to_sensor([36, 19, 156, 109]) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("pipeline", ["undistort=150,150,96,64,-0.3,0,0,0", "remap={}", "flip=h"])
def test_senseless_boxes_do_no_harm(sensor, backend, pipeline, tmp_path):
    np.save(tmp_path / "table.npy", np.zeros((HEIGHT, WIDTH, 2)))
    image = grab(sensor, pipeline.format(tmp_path / "table.npy"), backend)
    boxes = [4 * [np.nan], [-np.inf, -1e300, np.inf, 1e300], [1, 1, 2, 2]]
    assert np.isfinite(image.map_to_sensor(boxes)[2]).all()


@pytest.mark.parametrize("format", ["Mono8", "BayerGB8", "RGB8"])
@pytest.mark.parametrize("of_one_row", ["dark flat defects", "flat", "dark defects"])
def test_a_map_of_one_row_applies_to_every_row(scene, backend, tmp_path, format, of_one_row):
    random = np.random.default_rng(6)
    row = (1, WIDTH, 3) if format == "RGB8" else (1, WIDTH)
    frame = np.dstack(3 * [scene]) if format == "RGB8" else scene
    dark, flat = random.uniform(0, 40, row), random.uniform(180, 250, row)
    if format == "BayerGB8" and "flat" in of_one_row:
        flat[:, ::2] -= 100
    for key, values in ("dark", dark), ("flat", flat), ("defects", np.arange(WIDTH)[None] == 70):
        np.save(tmp_path / key, values if key in of_one_row else values.repeat(HEIGHT, 0))

    lit = flat - dark
    mean = lit.mean(1, keepdims=True)
    if format == "BayerGB8":
        even, odd = lit[:, ::2].mean(), lit[:, 1::2].mean()
        cell = [[even, odd]] if "flat" in of_one_row else [[mean.item(), odd], [even, mean.item()]]
        mean = np.tile(cell, (HEIGHT // len(cell), WIDTH // 2))
    expected = ((frame - dark) * mean / lit).clip(0, 255)
    step = 2 if format == "BayerGB8" else 1
    sides = expected[:, 70 - step] + expected[:, 70 + step]
    expected[step:-step, 70] = (sides[: -2 * step] + sides[step:-step] + sides[2 * step :]) / 6

    maps = " ".join(f"{key}={tmp_path}/{key}.npy" for key in ("dark", "flat", "defects"))
    found = convert(frame, format, f"{maps} output=samples", backend)
    assert np.abs(found - expected)[step:-step].max() <= 0.501


def test_a_row_of_the_sensor_follows_region_and_binning(sensor, backend, tmp_path):
    dark = np.random.default_rng(7).uniform(0, 40, (1, WIDTH))
    np.save(tmp_path / "dark.npy", dark)
    sensor.set(BinningHorizontal=2, BinningVertical=2, Width=32, Height=16, OffsetX=10, OffsetY=6)
    plain = grab(sensor, "output=samples", backend).numpy()
    found = grab(sensor, f"dark={tmp_path}/dark.npy output=samples", backend).numpy()
    assert np.abs(found - (plain - dark.reshape(-1, 2).mean(1)[10:42])).max() <= 0.501
