"""`gpugrab calibrate`, on a sensor whose faults are known."""

import json
import subprocess
from pathlib import Path

import gpugrab
import numpy as np
import pytest
from charts import CORNERS, paint_chart, require_true_colours
from viewer import PROGRAM

SHAPE = 120, 160
RANDOM = np.random.default_rng(1)
DARK = 100 + RANDOM.normal(0, 6, SHAPE)
Y, X = np.mgrid[: SHAPE[0], : SHAPE[1]]
RESPONSE = (1 - 0.3 * ((X / 80 - 1) ** 2 + (Y / 60 - 1) ** 2) / 2) * RANDOM.normal(1, 0.008, SHAPE)
RESPONSE *= np.tile([[0.5, 1], [1, 0.7]], (60, 80))
HOT, DEAD = [(0, 0), (17, 33), (17, 35), (119, 80)], [(5, 159), (60, 81), (61, 81)]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def expose(light, has_defects=False):
    dark, response = DARK.copy(), RESPONSE.copy()
    if has_defects:
        dark[tuple(zip(*HOT, strict=True))] += 150
        response[tuple(zip(*DEAD, strict=True))] *= 0.6
    noise = RANDOM.normal(0, 1, SHAPE) * np.sqrt(16 + light * response / 4)
    return np.clip(np.rint(dark + light * response + noise), 0, 4095).astype(np.uint16)


def record(name, frames):
    feed = gpugrab.Feed("BayerRG12", *SHAPE[::-1])
    with gpugrab.Recorder(feed, name), gpugrab.Stream(feed, "output=raw", backend="cpu") as stream:
        for frame in frames:
            feed.submit(frame)
            stream.pop(60)
    return f"replay:{name}"


def run(*arguments):
    return subprocess.run(
        [PROGRAM, "calibrate", *arguments], capture_output=True, text=True, timeout=60
    )


def calibrate(*arguments):
    done = run(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    assert "error left" in done.stderr
    return json.loads(done.stdout)


def test_the_dark_frame_and_its_stated_error_are_right():
    result = calibrate("dark", record("take", [expose(0) for _ in range(25)]))
    assert (result["frames"], result["pipeline"]) == (25, "dark=dark.npy")
    assert result["error_before"] == pytest.approx(6, rel=0.05)
    assert result["error_left"] == pytest.approx((np.load("dark.npy") - DARK).std(), rel=0.05)


def test_line_scan_maps_have_one_row_and_serve_joined_frames():
    dark, response = 100 + RANDOM.normal(0, 6, 400), RANDOM.normal(1, 0.008, 400)
    response[123] = 0.5

    def scan(light, n_rows):
        noise = RANDOM.normal(0, 4, (n_rows, 400))
        return np.rint(dark + light * response + noise).astype(np.uint16)

    for name, light, n_rows in (("a", 0, 90), ("b", 0, 61), ("c", 3000, 90), ("d", 3000, 75)):
        np.save(f"{name}.npy", scan(light, n_rows))
    given = "--format", "Mono12"
    result = calibrate("dark", "a.npy", "b.npy", *given, "--line-scan")
    calibrate("flat", "c.npy", "d.npy", *given, "--pipeline", "overlap=4")
    calibrate("defects", "c.npy", *given, "--line-scan", "--out", "defects.npy")
    assert result["error_left"] == pytest.approx((np.load("dark.npy") - dark).std(), rel=0.2)
    assert np.argwhere(np.load("defects.npy")).tolist() == [[0, 123]]

    feed = gpugrab.Feed("Mono12", 400, 200)
    text = "dark=dark.npy flat=flat.npy defects=defects.npy overlap=4 output=samples"
    with gpugrab.Stream(feed, text, backend="cpu") as stream:
        for n_rows in (200, 204):
            feed.submit(scan(2000, 200))
            image = stream.pop(60).image.download()
            assert image.shape == (n_rows, 400)
            assert image.mean(axis=0).std() < 1


def test_the_maps_make_an_even_light_even():
    words = [
        calibrate(kind, record(kind, [expose(light) for _ in range(32)]), "--out", f"my {kind}.tif")
        for kind, light in (("dark", 0), ("flat", 3000))
    ]
    feed = gpugrab.Feed("BayerRG12", *SHAPE[::-1])
    with gpugrab.Stream(
        feed, "output=samples " + " ".join(each["pipeline"] for each in words)
    ) as stream:
        feed.submit(np.rint(DARK + 2500 * RESPONSE).astype(np.uint16))
        corrected = stream.pop(60).image.download()
    left = [
        100 * site.std() / site.mean()
        for site in (corrected[i // 2 :: 2, i % 2 :: 2] for i in range(4))
    ]
    assert words[1]["error_before"] > 6
    assert words[1]["error_left"] == pytest.approx(np.mean(left), rel=0.15)


def test_defects_are_found_in_the_frames_and_in_the_maps():
    def find(*arguments):
        calibrate("defects", *arguments, "--out", "defects.npy")
        return {tuple(place) for place in np.argwhere(np.load("defects.npy")).tolist()}

    dark, lit = (
        record(str(light), [expose(light, True) for _ in range(16)]) for light in (0, 3000)
    )
    assert find(dark) == set(HOT)
    assert set(DEAD) <= find(lit) <= set(HOT + DEAD)
    assert find(lit, "--pipeline", calibrate("dark", dark)["pipeline"]) == set(HOT + DEAD)
    assert find(record("sound", [expose(3000) for _ in range(4)])) == set()


def save_mosaic(rgb, black=0):
    y, x = np.mgrid[: len(rgb), : len(rgb[0])]
    mosaic = black + 4095 * rgb[y, x, y % 2 + x % 2] + RANDOM.normal(0, 3, y.shape)
    np.save("chart.npy", np.clip(np.rint(mosaic), 0, 4095).astype(np.uint16))
    return "chart.npy", "--format", "BayerRG12"


def spell(corners):
    return "--corners", " ".join(f"{x},{y}" for x, y in corners)


@pytest.mark.parametrize("order", ["0123", "2301", "1230", "0321", "3210"])
def test_the_matrix_is_found_whichever_way_the_corners_go(order):
    roughly = (CORNERS + RANDOM.integers(-4, 5, (4, 2)))[[int(i) for i in order]]
    result = calibrate(
        "colour",
        *save_mosaic(paint_chart(), 64),
        *spell(roughly),
        "--pipeline",
        "black=64 gamma=srgb",
    )
    require_true_colours(result["pipeline"])
    assert result["error_left"] < 0.5 < 8 < result["error_before"]


def test_a_chart_on_its_side_before_a_camera():
    corners = np.array([[290, 20], [280, 280], [110, 270], [100, 25]])
    np.save("scene.npy", np.rint(65535 * paint_chart(corners)).astype(np.uint16))
    done = run("color", "sim:scene.npy", "--set", "PixelFormat=BayerGB12p", *spell(corners))
    require_true_colours(done.stdout)


def test_a_set_up_gives_its_features_though_its_maps_are_missing():
    groups = "[gpugrab]\nversion=1\n[camera a]\naddress=sim\n[pipelines a]\nmain=dark=dark.npy\n"
    Path("s.ini").write_text(groups + "[features a]\nWidth=64\nHeight=32\nExposureTime=1\n")
    calibrate("dark", "--setup", "s.ini", "--frames", "2")
    assert np.load("dark.npy").shape == (32, 64)


SMALL = "sim", "--set", "Width=480", "--set", "Height=480", "--frames", "1"
SQUARE = "--corners", "0,0,400,0,400,400,0,400"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("bright",), "one of dark, flat, defects, colour"),
        (("dark", *SMALL), "cap the lens"),
        (("dark", *SMALL, "--out", "dark.png"), "must end in .npy or .tif"),
        (("dark", "none.png"), "Cannot read none.png"),
        (("dark", "sim", "--frames", "513"), "from 1 to 512"),
        (("flat", *SMALL, "--set", "ExposureTime=50000"), "shorten the exposure"),
        (("flat", *SMALL, "--set", "ExposureTime=50"), "expose them to about half"),
        (("defects", *SMALL), "show a scene"),
        (("colour", *SMALL), "eight numbers"),
        (("colour", *SMALL, *SQUARE), "does not look like a chart"),
        (("colour", *SMALL, *SQUARE, "--set", "PixelFormat=Mono8"), "no colour"),
        (("colour", *SMALL, "--corners", "0,0,400,400,400,0,0,400"), "go round the chart"),
        (("colour", *SMALL, "--corners", "0,0,900,0,400,400,0,400"), "outside the frame"),
        (("colour", *SMALL, "--corners", "0,0,9,0,9,9,0,9"), "shorter than"),
    ],
)
def test_unfit_frames_are_refused_and_nothing_is_written(arguments, message):
    done = run(*arguments)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert list(Path().iterdir()) == []


def test_a_saturated_chart_is_refused():
    assert (
        "saturated" in run("colour", *save_mosaic(paint_chart(level=1.2)), *spell(CORNERS)).stderr
    )
