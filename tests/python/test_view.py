"""What `gpugrab view` shows is the pipeline's output, and what it saves is what a program runs."""

import shutil
import subprocess
import tempfile
import time

import gpugrab
import numpy as np
import pytest
from viewer import PROGRAM, eventually, run_viewer

SCENE = np.kron(
    np.random.default_rng(1).integers(0, 256, (8, 10, 3), np.uint8), np.ones((12, 12, 1), np.uint8)
)


@pytest.fixture
def address(tmp_path):
    np.save(tmp_path / "scene.npy", SCENE)
    return f"sim:{tmp_path}/scene.npy"


@pytest.fixture
def client(tmp_path, address, backend):
    options = "--set", "AcquisitionFrameRate=100", "--backend", backend
    with run_viewer(tmp_path, address, *options) as viewer, viewer.client() as client:
        yield client


def run_program(address, text, backend):
    """Uses the viewer's own build, since a sanitized one rounds floats differently."""
    with tempfile.TemporaryDirectory() as folder:
        out = f"{folder}/image.npy"
        options = ["--pipeline", text, "--backend", backend, "--frames", "1", "--out", out]
        subprocess.run([PROGRAM, "grab", address, *options], check=True, timeout=60)
        return np.load(out)


OUTPUTS = [
    "",
    "output=bgr8",
    "output=rgba8 channels=bgr",
    "output=rgb16",
    "output=chw16f channels=bgr",
]
OUTPUTS += [
    "output=chw32f mean=0.4,0.5,0.6 std=0.2",
    "output=mono8",
    "output=mono16",
    "output=mono32f std=0.5",
]


def test_every_output_has_its_true_values_and_looks_the_same(client, address, backend):
    for output in OUTPUTS:
        steps = "gamma=srgb rotate=90 resize=60x80 "
        client.do("pipeline", name="main", text=steps + output)
        picture = client.picture(area=[10.5, 21, 30, 20], probe=[59, 79])
        true = run_program(address, steps + output, backend)
        true = np.atleast_3d(np.moveaxis(true, 0, 2) if "chw" in output else true)
        look = np.atleast_3d(
            run_program(address, steps + ("output=mono8" if "mono" in output else ""), backend)
        )

        assert (picture["width"], picture["height"], picture["area"]) == (60, 80, [10, 21, 31, 20])
        assert np.array_equal(picture["values"], true[21:41, 10:41].ravel()), output
        assert picture["probe"]["values"] == true[79, 59].tolist()
        assert np.abs(picture["pixels"] - look[21:41, 10:41].astype(int)).max() <= 1, output


def test_outputs_that_are_no_plain_picture(client, address, backend):
    client.do("pipeline", name="main", text="output=nv12")
    picture = client.picture(area=[27, 15, 6, 6])
    stored = run_program(address, "output=nv12", backend)
    assert picture["values"][:3] == [stored[15, 27], *stored[96 + 7, 26:28]]
    assert np.abs(picture["pixels"] - SCENE[15:21, 27:33].astype(int)).max() <= 2

    client.do("set", name="PixelFormat", value="BayerRG12p")
    for output in ("raw", "samples"):
        client.do("pipeline", name="main", text=f"output={output}")
        picture = client.picture(area=[0, 0, 2, 2])
        assert picture["values"] == np.rint(SCENE[0, 0, [0, 1, 1, 2]] / 255 * 4095).tolist()
        assert picture["pixels"][..., 0].ravel().tolist() == SCENE[0, 0, [0, 1, 1, 2]].tolist()


def test_a_large_output_is_scaled_until_it_is_zoomed_into(client, address, backend):
    text = "resize=2400x1920 output=rgb16"
    client.do("set", name="AcquisitionFrameRate", value="4")
    client.do("pipeline", name="main", text=text)
    true = run_program(address, text, backend)

    whole = client.picture(probe=[1000, 900])
    assert whole["scaled"]
    assert whole["pixels"].shape == (1296, 1620, 3)
    assert np.abs(whole["pixels"][81::162, 81::162] - SCENE.astype(int)[6::12, 6::12]).max() <= 4
    assert whole["probe"]["values"] == true[900, 1000].tolist()
    part = client.picture(area=[2390, 1900, 50, 50])
    assert not part["scaled"]
    assert part["values"] == true[1900:, 2390:].ravel().tolist()


def test_clipping_is_marked_at_both_ends(client, address, backend):
    client.do("pipeline", name="main", text="window=60,200 output=mono16")
    true = run_program(address, "window=60,200 output=mono16", backend)
    pixels = client.picture(clipping=True)["pixels"]
    assert np.array_equal((pixels == (255, 0, 0)).all(2), true == 65535)
    assert np.array_equal((pixels == (0, 80, 255)).all(2), true == 0)
    assert (true.min(), true.max()) == (0, 65535)


def test_a_region_is_traced_back_to_the_frame_and_measured(client):
    client.do("pipeline", name="main", text="crop=96x72+12+12 rotate=90 resize=36x48")
    client.picture()
    client.do("region", area=[24, 6, 6, 6])
    assert client.status()["pipelines"][0]["text"].endswith("region=12x12+24+24")
    assert [channel["mean"] for channel in client.picture()["statistics"]] == SCENE[24, 24].tolist()
    assert "no pixel" in client.ask("region", area=[500, 500, 5, 5])["error"]


def test_a_bad_pipeline_changes_nothing_and_a_failed_stream_recovers(client):
    client.do("pipeline", name="main", text="crop=100x90")
    assert "outside the image" in client.ask("pipeline", name="main", text="crop=999x9")["error"]
    assert client.picture()["width"] == 100
    assert eventually(client.status)["kernels_ns"] > 0

    assert "crop=100x90" in client.ask("set", name="Width", value="64")["error"]
    assert client.status()["state"] == "failed"
    client.do("pipeline", name="main", text="")
    eventually(lambda: client.picture()["width"] == 64)


def test_a_triggered_camera_shows_its_last_frame_at_any_zoom(client):
    client.picture()
    client.do("set", name="TriggerMode", value="On")
    time.sleep(0.3)
    last = client.do("picture")
    assert client.do("picture", area=[0, 0, 4, 4])["frame_id"] == last["frame_id"]
    client.do("set", name="TriggerSoftware")
    assert client.do("picture", after=last["number"])["frame_id"] == last["frame_id"] + 1


def test_the_preview_stops_while_nobody_asks(client):
    number = client.picture()["number"]
    eventually(lambda: time.sleep(2.5) or "statistics" not in client.do("picture", after=number))
    assert "statistics" in client.picture()


@pytest.mark.parametrize(
    ("pixel_format", "text"),
    [
        ("BayerRG8", "tiles=50x40+8 output=chw32f"),
        ("BayerRG8", "denoise=3 sharpen=1 lut={}/look.cube crop=50x40 output=chw32f"),
        ("BayerRG8", "average=4 crop=50x40 output=chw32f"),
        ("Polarized8", "polar=stokes"),
        ("BayerRGPolarized8", "polar=angles tiles=60x48 output=chw32f"),
    ],
)
def test_it_shows_the_first_image_of_a_stack_and_saves_all(client, tmp_path, pixel_format, text):
    (tmp_path / "look.cube").write_text("LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")
    client.do("set", name="PixelFormat", value=pixel_format)
    client.do("pipeline", name="main", text=text.format(tmp_path))
    picture = client.picture()
    saved = np.load(tmp_path / client.do("snapshot")["file"])
    n_channels = 1 if pixel_format == "Polarized8" else 3
    planes = saved.reshape(-1, int(picture["height"]), int(picture["width"]))

    assert np.moveaxis(planes[:n_channels], 0, 2).ravel() == pytest.approx(picture["values"])
    assert (len(planes) > n_channels) == ("tiles" in text or "polar" in text)


def test_snapshot_and_recording(client, tmp_path, address, backend):
    client.do("pipeline", name="main", text="resize=16x8 output=chw32f")
    client.picture()
    saved = np.load(tmp_path / client.do("snapshot")["file"])
    assert np.array_equal(saved, run_program(address, "resize=16x8 output=chw32f", backend))

    client.do("record", on=True)
    eventually(lambda: client.status()["recording"]["written"] >= 5)
    done = client.do("record", on=False)
    assert len(gpugrab.Recording(tmp_path / done["file"])) == done["written"] >= 5
    assert "recording" not in client.status()


def test_a_recording_is_finished_at_the_end_and_plays_on_the_page(tmp_path, address):
    with run_viewer(tmp_path, address) as viewer, viewer.client() as client:
        folder = tmp_path / client.do("record", on=True)["file"]
        eventually(lambda: client.status()["recording"]["written"] >= 3)
    with run_viewer(tmp_path, f"replay:{folder}") as viewer, viewer.client() as client:
        assert client.picture()["width"] == 120
        assert "no features" in client.ask("features")["error"]
        client.do("save", file="replay.ini")
    assert f"address=replay:{folder.name}\n" in (tmp_path / "replay.ini").read_text()


def test_a_saved_set_up_runs_the_same_from_another_place(tmp_path):
    folder = tmp_path / "here"
    (folder / "my maps").mkdir(parents=True)
    np.save(folder / "scene.npy", SCENE)
    np.save(folder / "my maps/dark.npy", np.full((96, 120), 30, np.float32))
    (folder / "my maps/look.cube").write_text("LUT_1D_SIZE 2\n1 1 1\n0 0 0\n")
    small = "dark='my maps/dark.npy' lut='my maps/look.cube' resize=30x48"
    cameras = f"sim:{folder}/scene.npy", "sim:second", "--receiver", "direct"
    with run_viewer(folder, *cameras, "--set", "Height=96") as viewer, viewer.client() as client:
        for name, value in [
            ("PixelFormat", "BayerGB12p"),
            ("Width", "60"),
            ("OffsetX", "24"),
            ("GainSelector", "Blue"),
            ("Gain", "3"),
            ("GainSelector", "Green"),
        ]:
            client.do("set", name=name, value=value)
        client.do("pipeline", name="small", text=small)
        client.do("pipeline", name="main")
        client.do("auto_exposure", camera=1, text="target=0.2")
        seen = client.picture()["values"]
        client.do("save", file="line.ini")

    shutil.move(folder, moved := tmp_path / "there")
    assert str(tmp_path) not in (text := (moved / "line.ini").read_text())
    with gpugrab.Stream.from_setup(moved / "line.ini", "camera1") as stream:
        assert stream.pop(60)["small"].download().ravel().tolist() == seen
        assert (stream.camera["GainSelector"], stream.camera.receiver) == ("Green", "direct")

    with (
        run_viewer(moved, "--setup", moved / "line.ini", "camera1") as viewer,
        viewer.client() as client,
    ):
        assert client.picture()["values"] == seen
        assert client.status()["pipelines"] == [{"name": "small", "text": small}]
        client.do("save", file=client.do("status")["setup"])
    assert "auto_exposure=target=0.2" in text
    assert (moved / "line.ini").read_text() == (moved / "line.ini~").read_text() == text
