"""calibration=, undistort= and fisheye=, against OpenCV's own files and results."""

import gpugrab
import numpy as np
import pytest

cv2 = pytest.importorskip("cv2")

SIZE = WIDTH, HEIGHT = 320, 240
K = np.array([[300.5, 0, 161.25], [0, 297.0, 118.5], [0, 0, 1]])
D = np.array(
    [-0.3, 0.12, 0.002, -0.001, -0.02, 0.05, 0.01, 0.02, 3e-3, -2e-3, 1e-3, 2e-3, 0.02, -0.03]
)
PICTURE = cv2.GaussianBlur(
    np.random.default_rng(1).integers(0, 256, SIZE[::-1], np.uint8), (0, 0), 1
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def store(name, **entries):
    storage = cv2.FileStorage(name, cv2.FILE_STORAGE_WRITE)
    for key, value in entries.items():
        storage.write(key, value)
    storage.release()
    return name


def write(text, name="lens.yaml"):
    with open(name, "w", newline="") as file:
        file.write(text)
    return name


def ros_text(model, d, r, p, size=SIZE, k=K):
    matrices = {
        "camera_matrix": k,
        "distortion_coefficients": d.reshape(1, -1),
        "rectification_matrix": r,
        "projection_matrix": p,
    }
    lines = [f"image_width: {size[0]}", f"image_height: {size[1]}", "camera_name: narrow_stereo"]
    for key, m in matrices.items():
        lines += [
            f"{key}:",
            f"  rows: {len(m)}",
            f"  cols: {len(m.T)}",
            f"  data: {m.ravel().tolist()}",
        ]
    return "\n".join([*lines, f"distortion_model: {model}", ""])


def process(value, backend="cpu", more="", key="calibration"):
    feed = gpugrab.Feed("Mono8", *SIZE)
    with gpugrab.Stream(feed, f"{key}={value} {more}", backend=backend) as stream:
        feed.submit(PICTURE)
        frame = stream.pop(60)
        return frame.image.download(), frame.image.map_to_sensor(10, 20)


def require_like_opencv(value, maps, backend="cpu", key="calibration"):
    image, point = process(value, backend, key=key)
    wanted = cv2.remap(PICTURE, *maps, cv2.INTER_LINEAR)
    assert np.abs(image.astype(int) - wanted).max() <= 1
    assert np.abs(wanted.astype(int) - PICTURE).mean() > 5
    assert point == pytest.approx((maps[0][20, 10], maps[1][20, 10]), abs=1e-3)


def plain_maps(d=D[:5], r=None, p=K, k=K):
    return cv2.initUndistortRectifyMap(k, d, r, p, SIZE, cv2.CV_32FC1)


@pytest.mark.parametrize("count", [4, 5, 8, 12, 14])
def test_every_length_of_opencvs_model(count, backend):
    name = store(
        "camera.yml",
        calibration_time="Tue 29 Dec",
        image_width=WIDTH,
        image_height=HEIGHT,
        camera_matrix=K,
        distortion_coefficients=D[:count].reshape(-1, 1),
        image_points=np.zeros((20, 54, 2), np.float32),
    )
    require_like_opencv(name, plain_maps(D[:count]), backend)


def rectify():
    rotation, shift = (
        cv2.Rodrigues(np.array([0.02, -0.05, 0.03]))[0],
        np.array([[-0.1], [0.004], [0]]),
    )
    other = K + np.array([[9, 0, -7], [0, 8, 5], [0, 0, 0]])
    r1, r2, p1, p2, *_ = cv2.stereoRectify(K, D[:5], other, D[:8], SIZE, rotation, shift)
    return {"M1": K, "D1": D[:5], "M2": other, "D2": D[:8]}, {
        **{"R": rotation, "T": shift, "R1": r1, "R2": r2, "P1": p1, "P2": p2}
    }


def test_a_stereo_pair_in_one_file_or_two_joined(backend):
    inner, outer = rectify()
    store("pair.yml", **inner, **outer)
    with open(store("a.yml", **inner)) as first, open(store("b.yml", **outer)) as second:
        write(first.read() + second.read(), "joined.yml")
    for value, n in (("pair.yml#left", 1), ("pair.yml#RIGHT", 2), ("joined.yml#2", 2)):
        maps = plain_maps(inner[f"D{n}"], outer[f"R{n}"], outer[f"P{n}"], inner[f"M{n}"])
        require_like_opencv(value, maps, backend)

    with pytest.raises(gpugrab.InvalidError, match="add #left or #right"):
        process("pair.yml")
    with pytest.raises(gpugrab.InvalidError, match="join them into one"):
        process("b.yml#left")
    with pytest.raises(gpugrab.InvalidError, match="from stereoRectify"):
        process(store("c.yml", **inner, R=outer["R"], T=outer["T"]) + "#left")


@pytest.mark.parametrize(
    ("model", "count"), [("plumb_bob", 5), ("rational_polynomial", 8), ("equidistant", 4)]
)
def test_ros_files(model, count, backend):
    outer = rectify()[1]
    r, p = outer["R2"], outer["P2"]
    make = cv2.fisheye if model == "equidistant" else cv2
    maps = make.initUndistortRectifyMap(K, D[:count], r, p, SIZE, cv2.CV_32FC1)
    require_like_opencv(write(ros_text(model, D[:count], r, p)), maps, backend)


PLAIN = f"camera_matrix: {K.tolist()}\ndist_coeff: [{D[:5].tolist()}]\n"
OLD_MATRIX = "{}: !!opencv-matrix\n   rows: 3\n   cols: 3\n   dt: d\n   data: {}\n"
OLD = OLD_MATRIX.format(
    "cameraMatrix", "[ 3.005e+02, 0., 161.25, 0.,\n       297., 118.5, 0., 0., 1. ]"
)
OLD += OLD_MATRIX.format("distCoeffs", D[:5].tolist())


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "%YAML:1.0\n" + OLD,
        "\ufeff" + ("%YAML:1.0\n---\n" + OLD).replace("\n", "\r\n"),
        "# Line 3\n\n" + PLAIN.upper(),
        f"header:\n  seq: 3\nD: {D[:5].tolist()}\nK: {K.ravel().tolist()}\nroi:\n  width: 0\n---\n",
        f'{{"mtx": {K.tolist()}, "dist": {D[:5].tolist()}}}',
        PLAIN + "R: [0, 1, 0, 1, 0, 0, 0, 0, 1]\nT: [1, 2, 3]\n",
    ],
)
def test_files_as_other_programs_write_them(text):
    require_like_opencv(write(text), plain_maps())


def test_opencvs_fisheye_flag():
    maps = cv2.fisheye.initUndistortRectifyMap(K, D[:4], np.eye(3), K, SIZE, cv2.CV_32FC1)
    require_like_opencv(store("fish.yml", fisheye_model=1, K=K, D=D[:4]), maps)


@pytest.mark.parametrize(("key", "count"), [("undistort", 5), ("undistort", 8), ("fisheye", 4)])
def test_a_model_given_as_numbers(key, count, backend):
    make = cv2.fisheye if key == "fisheye" else cv2
    maps = make.initUndistortRectifyMap(K, D[:count], np.eye(3), K, SIZE, cv2.CV_32FC1)
    numbers = ",".join(str(n) for n in (K[0, 0], K[1, 1], K[0, 2], K[1, 2], *D[:count]))
    require_like_opencv(numbers, maps, backend, key)


def test_a_model_of_the_whole_sensor_follows_region_and_binning():
    cv2.imwrite("scene.png", PICTURE)
    name = write(ros_text("plumb_bob", D[:5], np.eye(3), K))
    maps = np.dstack(plain_maps())
    with gpugrab.Camera("sim:scene.png") as camera:
        camera.set(PixelFormat="Mono8", Width=100, Height=80, OffsetX=40, OffsetY=20)
        for binning in (1, 3):
            camera.set(OffsetX=4, OffsetY=0, BinningHorizontal=binning, BinningVertical=binning)
            with gpugrab.Stream(camera, f"calibration={name}") as stream:
                found = stream.pop(60).image.locate_on_sensor(7, 9)
            assert found == pytest.approx(
                maps[9 * binning + binning // 2, 11 * binning + binning // 2], abs=1e-3
            )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no camera matrix"),
        (PLAIN.split("dist")[0], "no distortion coefficients"),
        (PLAIN + "  oops: [", "line 3 is not YAML"),
        (PLAIN.replace("300.5", "300,5"), "camera_matrix on line 1 has 10 values"),
        (PLAIN.replace("300.5", ".Nan"), "which is no number"),
        (PLAIN.replace(str(K.tolist()), str(K.T.tolist())), "transposed"),
        (PLAIN + PLAIN.replace("300.5", "200"), "line 3 gives camera_matrix again"),
        (ros_text("", D[:4], np.eye(3), K), "may be a fisheye"),
        (PLAIN + "distortion_model: omni", "not plumb_bob"),
        (PLAIN + "distortion_model: equidistant", "a fisheye has 4"),
        (PLAIN + f"P: {12 * [0]}", "singular"),
        (
            PLAIN + "image_width: 640\nimage_height: 480",
            "of images of 640x480, but the input is 320x240",
        ),
        ("<?xml version='1.0'?>", "it is XML"),
        ("a: " + 1_000_000 * "[", "nested more than 32"),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_file_names_its_cause(text, message):
    with pytest.raises(gpugrab.Error, match=message):
        process(write(text))


def test_only_one_warp_is_taken():
    with pytest.raises(gpugrab.InvalidError, match="only one of"):
        process(write(PLAIN), more="undistort=1,1,0,0,0,0,0,0")
