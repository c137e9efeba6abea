"""Set-up files, from each side that opens them."""

import ctypes
import json
import os
import shutil
import subprocess
from pathlib import Path

import gpugrab
import numpy as np
import pytest

BUILD = Path(os.environ["GPUGRAB_TEST_BUILD"])

RECEIVER = "aravis" if os.name == "nt" else "direct"
SETUP = f"""\
[gpugrab]
version=1

[camera left]
address=sim:grey.pgm
receiver={RECEIVER}

[features left]
PixelFormat=Mono8
Gain {{GainSelector:Red}}=6
Gain {{GainSelector:All}}=0
ExposureTime=5000

[pipelines left]
small=dark='my maps/dark.npy' resize=8x6
main=output=raw
"""
SECOND = "[camera right]\naddress=sim\nauto_exposure=target=0.1\n[features right]\nWidth=64\n"

# Half of 200, with red doubled and a dark frame of 7 taken off.
VALUE = round(100 * (0.299 * 10**0.3 + 0.701)) - 7


@pytest.fixture
def path(tmp_path, monkeypatch):
    folder = tmp_path / "line 3"
    (folder / "my maps").mkdir(parents=True)
    (folder / "grey.pgm").write_bytes(b"P5 32 24 255\n" + bytes([200]) * 32 * 24)
    np.save(folder / "my maps/dark.npy", np.full((24, 32), 7, np.float32))
    (folder / "setup.ini").write_text(SETUP)
    monkeypatch.chdir(tmp_path)
    return folder / "setup.ini"


def run(*arguments):
    return subprocess.run(
        [BUILD / "gpugrab", *arguments], capture_output=True, text=True, timeout=60
    )


def require_opens(path):
    with gpugrab.Stream.from_setup(path) as stream:
        frame = stream.pop(60)
        assert np.array_equal(frame.image.download(), np.full((6, 8), VALUE))
        assert frame["main"].download().size == 32 * 24
        assert stream.camera.receiver == RECEIVER


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: "Line 3, by the window\n\n" + text.replace("\n", "  \n\n"),
        lambda text: "# version=7\n" + text.replace("address=", "  ADDRESS = "),
        lambda text: text.replace("[camera left]", "[Camera  Left ]").replace("gpugrab", "GPUgrab"),
        lambda text: "\n\n".join(reversed(text.split("\n\n"))),
    ],
)
def test_python_opens_it_however_it_was_typed(path, change):
    path.write_bytes(change(SETUP).encode())
    require_opens(path.relative_to(Path.cwd()))


def test_a_feature_file_comes_before_the_features(path):
    path.with_name("old.pfs").write_text("PixelFormat\tMono8\nExposureTime\t20\n")
    path.write_text(
        SETUP.replace("PixelFormat=Mono8\n", "").replace(
            RECEIVER, f"{RECEIVER}\nfeature_file=old.pfs"
        )
    )
    require_opens(path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version=1", "version=2\n[future]", "of version 2"),
        ("version=1", "", "no set-up file"),
        ("receiver", "reciever", "did you mean receiver"),
        (f"={RECEIVER}", "=fast", "aravis or direct"),
        ("address=sim:grey.pgm", "", r"\[camera left\] has no address"),
        ("[features left]", "[features lfet]", r"no \[camera lfet\]"),
        ("[features left]", "[feature left]", r"is not \[camera NAME\]"),
        ("[camera left]", "[camera ../left]", "letters, digits"),
        (
            "ExposureTime=5000",
            "Gain=1\nGainSelector=Red\nGain=2",
            "Gain: it is given twice; write a selection",
        ),
        ("{GainSelector:Red}", "{GainSelector}", "write a selection"),
        ("ExposureTime=5000", "ExposureTime 5000", "ExposureTime 5000"),
        ("ExposureTime=5000", "ExposureTime=-1", "set-up of left: .*ExposureTime"),
        ("my maps/dark", "my maps\\dark", "backslash"),
        ("dark.npy", "none.npy", "pipeline small: dark: Cannot read .*line 3.my maps.none.npy"),
        ("dark.npy'", "dark.npy", r"\[pipelines left\] small: Bad quoting"),
        (f"receiver={RECEIVER}", "auto_exposure=bright", "Bad automatic exposure"),
    ],
)
def test_a_bad_file_names_its_cause(path, old, new, message):
    path.write_text(SETUP.replace(old, new))
    with pytest.raises(gpugrab.Error, match=message):
        gpugrab.Stream.from_setup(path)


def test_one_of_several_cameras_is_chosen_by_name(path):
    path.write_text(SETUP + SECOND)
    with pytest.raises(gpugrab.InvalidError, match="name one of left, right"):
        gpugrab.Stream.from_setup(path)
    with gpugrab.Stream.from_setup(path, "RIGHT", backend="cpu") as stream:
        for frame, _ in zip(stream, range(300), strict=False):
            if stream.exposure_state == "settled":
                break
            assert frame.image.width == 64
        assert stream.exposure_state == "settled"
        assert stream.camera["ExposureTime"] < 5000


def test_the_command_line_opens_it_and_options_come_on_top(path):
    assert run("grab", "--setup", path, "--frames", "1", "--out", "a.npy").returncode == 0
    assert np.array_equal(np.load("a.npy"), np.full((6, 8), VALUE))

    changes = "--set", "ExposureTime=1", "--pipeline", "resize=4x2 pedestal=9"
    assert (
        run("grab", "--setup", path, "left", *changes, "--frames", "1", "--out", "b.npy").returncode
        == 0
    )
    assert np.array_equal(np.load("b.npy"), np.full((2, 4), 2))

    assert run("record", "--setup", path, "take", "--frames", "2").returncode == 0
    assert run("grab", "--setup", path, "replay:take", "--out", "c.npy").returncode == 0
    assert np.array_equal(np.load("c.npy"), np.load("a.npy"))

    path.write_text(SETUP + SECOND)
    both = json.loads(run("grab", "--setup", path, "--seconds", "0.5", "--json").stdout)
    assert [stream["receiver"] for stream in both["streams"]] == [RECEIVER, "aravis"]
    assert "only left, right" in run("grab", "--setup", path, "middle").stderr


def test_the_flat_api_opens_it(path):
    flat, session = ctypes.CDLL(os.environ["GPUGRAB_TEST_LIBRARY"]), ctypes.c_int()
    pixels, text = ctypes.create_string_buffer(48), ctypes.create_string_buffer(32)
    assert flat.gg_flat_open_setup(bytes(path), b"right", ctypes.byref(session)) == 2
    assert flat.gg_flat_open_setup(bytes(path), b"", ctypes.byref(session)) == 0
    assert (flat.gg_flat_start(session), flat.gg_flat_wait(session, 60000)) == (0, 0)
    assert flat.gg_flat_read(session, pixels, ctypes.c_longlong(48), 0) == 0
    assert pixels.raw == bytes([VALUE]) * 48
    assert flat.gg_flat_set_option(session, b"auto_exposure", b"on") == 0
    assert flat.gg_flat_get_status(session, b"exposure", text, 32) == 0
    assert text.value in (b"adjusting", b"settled")
    assert flat.gg_flat_close(session) == 0


def test_gstreamer_opens_it(path):
    plugin = BUILD / "gstreamer-1.0/libgstgpugrab.so"
    if not plugin.exists() or shutil.which("gst-launch-1.0") is None:
        pytest.skip("there is no GStreamer")
    source = ["gpugrabsrc", f'setup="{path}"', "num-buffers=1"]
    subprocess.run(
        ["gst-launch-1.0", "-q", *source, "!", "filesink", "location=frame.raw"],
        env={**os.environ, "GST_PLUGIN_PATH": str(plugin.parent), "GST_REGISTRY": "registry.bin"},
        check=True,
        timeout=60,
    )
    assert Path("frame.raw").read_bytes() == bytes([VALUE]) * 48
