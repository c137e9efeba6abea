"""What `info`, `export` and `--out` make, as other programs read it."""

import csv
import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import gpugrab
import numpy as np
import pytest

tifffile = pytest.importorskip("tifffile")
Image = pytest.importorskip("PIL.Image")
ImageOps = pytest.importorskip("PIL.ImageOps")

PROGRAM = Path(os.environ["GPUGRAB_TEST_BUILD"]) / "gpugrab"
SMALL = "--set Width=96 --set Height=64 --set AcquisitionFrameRate=100"
NOTE = '=HYPERLINK("x") <b>&amp;]]> \r\nµ'


@pytest.fixture(autouse=True)
def _in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(words, *more, status=0):
    result = subprocess.run([PROGRAM, *words.split(), *more], capture_output=True, check=False)
    assert result.returncode == status, result.stderr
    return result


def damage(position):
    with Path("take/index.csv").open() as index:
        offset = int(list(csv.DictReader(index))[position]["offset"])
    data = bytearray(Path("take/frames.bin").read_bytes())
    data[offset + 500] ^= 0xFF
    Path("take/frames.bin").write_bytes(data)


@pytest.fixture
def take(camera):
    """Twelve frames with a long wait before the seventh, and a note on the third."""
    camera.set(PixelFormat="Mono12p", ExposureTime=2500, TriggerSource="Software", TriggerMode="On")
    recorder = gpugrab.Recorder(camera, "take", compress=True)
    with recorder, gpugrab.Stream(camera, backend="cpu") as stream:
        for index in range(12):
            time.sleep(0.3 if index == 6 else 0.02)
            camera.trigger()
            with stream.pop(timeout=60) as frame:
                if index == 2:
                    recorder.add_note(frame, NOTE + "\x01")
    return gpugrab.Recording("take")


def get_times(frames):
    return [(frame.timestamp_ns - frames[0].timestamp_ns) / 1e9 for frame in frames]


def test_ome_tiff_has_the_intact_frames_with_time_exposure_and_notes(take, backend):
    kept = [frame for frame in take if frame.position != 4]
    pixels = [frame.numpy() for frame in kept]
    damage(4)
    said = run(f"export take out.ome.tif --pipeline output=samples --backend {backend}").stderr
    assert b"Damaged frames, from 0: 4" in said
    assert b"12 of 12 frames" in said

    with tifffile.TiffFile("out.ome.tif") as tiff:
        assert (tiff.is_bigtiff, tiff.is_ome, tiff.series[0].axes) == (True, True, "TYX")
        assert np.array_equal(tiff.asarray(), pixels)
        xml = ElementTree.fromstring(tiff.ome_metadata)
    planes = xml.findall(".//{*}Plane")
    assert [float(p.get("DeltaT")) for p in planes] == pytest.approx(get_times(kept), abs=0.1)
    assert {p.get("ExposureTime") for p in planes} == {"0.0025"}
    assert [len(p) for p in planes] == [0, 0, 1, *8 * [0]]
    assert xml.find(".//{*}CommentAnnotation/{*}Value").text == NOTE + "\ufffd"
    with Path("take/notes.csv").open(newline="") as notes:
        assert [row["text"] for row in csv.DictReader(notes)] == ["'" + NOTE + "\x01"]


def test_a_change_of_size_begins_another_series(camera):
    camera.set(TriggerSource="Software", TriggerMode="On", PixelFormat="BayerRG8")
    with gpugrab.Recorder(camera, "take"), gpugrab.Stream(camera, backend="cpu") as stream:
        for width in (64, 64, 64, 32, 32):
            camera.set(Width=width)
            camera.trigger()
            last = stream.pop(timeout=60).image.download()
    run("export take out.tif --backend cpu")
    with tifffile.TiffFile("out.tif") as tiff:
        assert [series.shape for series in tiff.series] == [(3, 48, 64, 3), (2, 48, 32, 3)]
        assert np.array_equal(tiff.series[1].asarray()[1], last)


@pytest.mark.skipif(not shutil.which("ffprobe"), reason="ffprobe is not installed")
@pytest.mark.parametrize("name", ["out.mp4", "a b ! fakesink.MKV"])
def test_video_has_the_recorded_pace(take, name):
    run("export take --pipeline crop=63x47+0+0", name)
    probe = ["ffprobe", "-of", "json", "-show_entries", "frame=pts_time,width,height"]
    frames = json.loads(subprocess.check_output([*probe, f"./{name}"]))["frames"]
    times = [float(frame["pts_time"]) for frame in frames]
    assert times == pytest.approx(get_times(take), abs=0.1)
    assert {(frame["width"], frame["height"]) for frame in frames} == {(62, 46)}

    decode = ["ffmpeg", "-v", "error", "-i", f"./{name}", "-frames:v", "1", "-pix_fmt", "gray"]
    first = np.frombuffer(subprocess.check_output([*decode, "-f", "rawvideo", "-"]), "u1")
    assert np.abs(first.reshape(46, 62) - take[0].numpy()[:46, :62] / 4095 * 255).mean() < 4


def test_an_output_is_replaced_only_by_a_whole_one(take):
    Path("out.tif").write_text("old")
    assert b"TIFF holds" in run("export take out.tif --pipeline output=chw16f", status=2).stderr
    full = subprocess.run(
        ["bash", "-c", f'trap "" XFSZ; ulimit -f 20; exec {PROGRAM} export take out.tif'],
        capture_output=True,
        check=False,
    )
    assert (full.returncode, b"Cannot write out.tif: File too large" in full.stderr) == (1, True)
    assert b"frame-%05d.png" in run("export take out.png", status=2).stderr
    assert sorted(os.listdir()) == ["out.tif", "take"]
    assert Path("out.tif").read_text() == "old"


def test_ranges_go_by_position_id_and_time(take):
    def play(start, end):
        result = run(
            "grab replay:take --fast --pipeline output=samples --out - --from", start, "--to", end
        )
        return np.frombuffer(result.stdout, "u2").reshape(-1, 48, 64)

    for start, end in [
        ("3", "7"),
        (f"id:{take[3].id}", f"ID:{take[7].id}"),
        (f"{take[3].seconds:.9f}s", f"{take[7].seconds:.9f} s"),
        (take[3].time.isoformat(), take[7].time.isoformat()),
    ]:
        assert np.array_equal(play(start, end), take[3:8])
    assert len(play("10", "999")) == 2
    assert b"has 12 frames" in run("grab replay:take --from 12", status=2).stderr
    assert b"2.5s" in run("grab replay:take --from 2,5s", status=2).stderr
    assert b"replay" in run("grab sim --from 1", status=2).stderr

    run("export take {camera}/%02d-{id}-{time}.png --from 11")
    assert os.listdir("sim") == [f"11-{take[11].id}-{take[11].time:%Y%m%dT%H%M%S.%f}Z.png"]


def test_info_tells_gaps_and_damage(take):
    damage(9)
    lines = Path("take/index.csv").read_text().splitlines(keepends=True)
    Path("take/index.csv").write_text("".join(lines[:5] + lines[7:]))

    (quick,) = json.loads(run("info take --json").stdout)["cameras"]
    assert (quick["frames"], quick["missing_frames"], quick["damaged_frames"]) == (10, 2, 0)
    assert quick["frames_per_second"] == pytest.approx(9 / take[-1].seconds)
    assert quick["gaps"] == [{"frame": 4, "id": take[6].id, "missing_before": 2}]
    assert quick["marks_and_notes"][0]["notes"] == [NOTE + "\x01"]
    (whole,) = json.loads(run("info take --json --verify", status=1).stdout)["cameras"]
    assert [item["frame"] for item in whole["damage"]] == [7]
    assert b"\x01" not in run("info take --verify", status=1).stdout


def test_a_rig_is_one_recording():
    cameras = f"sim:left sim:left {SMALL} --trigger-rate 50 --frames 10 --backend cpu"
    run(f"record {cameras} pair --compress --segment-seconds 0.05 --out live-{{camera}}-%d.png")
    played = json.loads(run("grab replay:pair --fast --json").stdout)
    assert (played["sets"]["complete"], played["sets"]["incomplete"]) == (10, 0)

    run("export pair played-{camera}-%d.png --from 8 --backend cpu")
    names = sorted(path.name for path in Path().glob("played-*"))
    assert names == [f"played-sim_left-{camera}-{set}.png" for camera in (0, 1) for set in (8, 9)]
    for name in names:
        assert Path(name).read_bytes() == Path(name.replace("played", "live")).read_bytes()
    run("export pair all.ome.tif")
    assert tifffile.imread("camera1-all.ome.tif").shape[0] == 10

    for index in Path("pair/camera-0").glob("index-*"):
        index.write_text("")
    assert b"without that camera" in run("grab replay:pair --fast --out rest.png").stderr
    assert Path("camera1-rest.png").exists()


def test_triggers_that_every_camera_lost_play_as_empty_sets_also_from_a_copy():
    lossy = f"{SMALL} --set SimFrameLossRatio=0.3 --trigger-rate 50 --frames 40 --backend cpu"
    run(f"record sim:left sim:right pair {lossy}")
    run("record replay:pair copy --fast --compress")

    def play(folder):
        replays = [gpugrab.Replay(path, paced=False) for path in gpugrab.Recording.cameras(folder)]
        with gpugrab.Rig([gpugrab.Stream(replay, backend="cpu") for replay in replays]) as rig:
            return [(each.trigger_number, [f and f.id for f in each]) for each in rig]

    sets = play("pair")
    assert [number for number, _ in sets] == list(range(1, len(sets) + 1))
    assert sum(ids == [None, None] for _, ids in sets) > 2
    assert play("copy") == sets


def test_a_signal_saves_an_event():
    command = [PROGRAM, *f"record sim take {SMALL} --before 0.3 --after 0.2".split()]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert any("kill -USR1" in line for line in process.stderr)
        time.sleep(1)
        process.send_signal(signal.SIGUSR1)
        assert any("Saving event 1" in line for line in process.stderr)
        time.sleep(1)
        process.terminate()
        assert process.wait() == 0
    take = gpugrab.Recording("take")
    (event,) = take.marked
    assert 0 < event < len(take) - 1
    assert take[0].id > 1
    assert take[event].seconds <= 0.35
    assert take[-1].seconds <= 0.6


def test_a_reader_may_close_standard_output():
    command = [PROGRAM, *f"grab sim {SMALL} --out -".split()]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert len(process.stdout.read(100_000)) == 100_000
        process.stdout.close()
        assert process.wait(60) == 0
    assert b"standard output" in run("grab sim --out - --json", status=2).stderr


def test_ids_that_begin_again_overwrite_nothing(take):
    run("grab replay:take --fast --loop --to 1 --frames 4 --out f{id}{x}.raw")
    first, second = take[0].id, take[1].id
    expected = {f"f{id}{{x}}.raw" for id in (first, second, f"{first}_1", f"{second}_1")}
    assert set(os.listdir()) == {"take", *expected}


@pytest.mark.parametrize("output", ["", "mono8", "rgb8", "bgr8", "rgba8"])
def test_images_save_as_jpeg_and_bmp(backend, output):
    y, x = np.indices((21, 35))
    pixels = np.dstack([7 * x, 12 * y, 3 * (x + y)]).astype("u1")
    feed = gpugrab.Feed("RGB16", 35, 21)
    with gpugrab.Stream(feed, output and f"output={output}", backend=backend) as stream:
        feed.submit(pixels.astype("u2") * 257)
        image = stream.pop(timeout=60).image
        image.save("a.bmp")
        image.save(Path("a.JPG"))
        with pytest.raises(gpugrab.InvalidError, match="must end in"):
            image.save("a.gif")
    expected = image.numpy() if output == "mono8" else pixels
    assert np.array_equal(Image.open("a.bmp"), expected)
    assert np.abs(np.array(Image.open("a.JPG"), int) - expected).mean() < 2


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
def test_bmp_is_read_right_or_refused(mode):
    pixels = np.random.default_rng(2).integers(0, 256, (7, 13, 3), "u1")
    picture = Image.fromarray(pixels).convert(mode)
    picture.save("in.bmp")
    expected = np.array(picture.convert("L" if mode in "1L" else "RGB"))
    run("convert in.bmp --out out.npy --backend cpu")
    assert np.array_equal(np.load("out.npy"), expected)

    data = Path("in.bmp").read_bytes()
    Path("in.bmp").write_bytes(data[:22] + (-7).to_bytes(4, "little", signed=True) + data[26:])
    run("convert in.bmp --out out.npy --backend cpu")
    assert np.array_equal(np.load("out.npy"), expected[::-1])
    Path("in.bmp").write_bytes(data[:-1])
    assert b"6 of 7 rows" in run("convert in.bmp --out out.npy", status=2).stderr


@pytest.mark.parametrize("orientation", range(1, 9))
def test_jpeg_is_read_as_it_is_shown_or_refused(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(np.random.default_rng(3).integers(0, 256, (16, 24), "u1")).save(
        "in.jpg", exif=exif
    )
    run("convert in.jpg --out out.npy --backend cpu")
    shown = np.array(ImageOps.exif_transpose(Image.open("in.jpg")), int)
    assert np.abs(np.load("out.npy") - shown).max() <= 1
    Path("in.jpg").write_bytes(Path("in.jpg").read_bytes()[:-40])
    assert b"Not a whole" in run("convert in.jpg --out out.npy", status=2).stderr
