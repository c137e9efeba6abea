"""The flat API as LabVIEW would call it: ctypes with scalars, strings and arrays alone."""

import ctypes
import os
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

HEADER = (Path(__file__).parents[2] / "include/gpugrab/flat.h").read_text()
PROTOTYPES = dict(re.findall(r"^int gg_flat_(\w+) \(([^;]*)\);", HEADER, re.M))
SCALARS = {"int": ctypes.c_int, "long long": ctypes.c_longlong, "double": ctypes.c_double}
INVALID, NOT_FOUND, UNSUPPORTED, LIMIT, TIMEOUT, NOT_RUNNING, BAD_HANDLE = 1, 2, 3, 4, 12, 13, 100
BUSY, IO, END_OF_STREAM = 6, 7, 15

library = ctypes.CDLL(os.environ["GPUGRAB_TEST_LIBRARY"])


def list_types(name):
    parameters = (
        " ".join(each.split()[:-1]) if "*" not in each else "*"
        for each in PROTOTYPES[name].split(",")
    )
    return [ctypes.c_void_p if each == "*" else SCALARS[each] for each in parameters]


def call(name, *arguments):
    function = getattr(library, f"gg_flat_{name}")
    function.argtypes = list_types(name)
    return function(
        *(
            each.encode() if isinstance(each, str) else getattr(each, "ctypes", each)
            for each in arguments
        )
    )


def read_text(name, *arguments):
    text = np.zeros(400, np.uint8)
    call(name, *arguments, text, len(text))
    return text.tobytes().split(b"\0")[0].decode()


def ok(name, *arguments):
    assert call(name, *arguments) == 0, read_text(
        "get_error", arguments[0] if isinstance(arguments[0], int) else 0
    )


def get(name, *arguments, dtype=np.int32):
    value = np.zeros(1, dtype)
    ok(name, *arguments, value)
    return value.item()


def fails(status, text, name, handle, *arguments):
    assert call(name, handle, *arguments) == status
    assert text in read_text("get_error", handle if isinstance(handle, int) else 0)


@pytest.fixture
def arrays(backend):
    session = get("open_arrays", "Mono8", 50, 30, 0)
    ok("set_option", session, "Backend", backend)
    ok("set_pipeline", session, "flip=h")
    yield session
    call("close", session)


def test_the_header_is_plain():
    code = re.sub(r"/\*.*?\*/", "", HEADER, flags=re.S)
    assert not re.search(r"#\s*(include|define)|struct|typedef|\(\s*\*", code)
    assert len(PROTOTYPES) == code.count("gg_flat_")


@pytest.mark.parametrize("receiver", ["aravis", "gentl"] + ["direct"] * (os.name != "nt"))
def test_a_camera_from_changing_threads(backend, tmp_path, receiver):
    producer = Path(os.environ["GPUGRAB_TEST_BUILD"], "tests/test-producer.cti")
    # Its cameras keep their state for as long as the file is loaded.
    address = f"gentl:{shutil.copy(producer, tmp_path)}" if receiver == "gentl" else "sim"
    session = get("open", address)
    image = np.full((48, 70), 255, np.uint8)
    steps = [
        ("set_option", "backend", backend),
        ("set_option", "receiver", receiver),
        ("set_feature", "PixelFormat", "Mono8"),
        ("set_feature", "SimPattern", "Counter"),
        ("set_feature", "ChunkModeActive", "on"),
        ("set_feature", "ChunkEnable", "on"),
        ("set_feature_number", "Width", 64),
        ("set_feature_number", "Height", 48),
        ("save_features", str(tmp_path / "saved.pfs")),
        ("load_features", str(tmp_path / "saved.pfs"), 0),
        ("set_trigger_source", "Software"),
        ("start",),
        ("trigger", np.zeros(1, np.int64)),
        ("wait", 60000),
        ("read", image, image.nbytes, 70),
    ]
    for name, *arguments in steps:
        with ThreadPoolExecutor(1) as thread:
            thread.submit(ok, name, session, *arguments).result()

    assert np.array_equal(image[:, :64].flat, (np.arange(64 * 48) + 1) % 251)
    assert (image[:, 64:] == 255).all()
    assert get("get_frame_value", session, "trigger_number", dtype=np.int64) == 1
    assert get("get_chunk", session, "ChunkExposureTime", dtype=float) == 10000
    assert get("get_feature_number", session, "Width", dtype=float) == 64
    assert read_text("get_feature", session, "PixelFormat") == "Mono8"
    assert read_text("get_status", session, "backend") == backend
    assert get("get_counter", session, "delivered", dtype=np.int64) == 1
    fails(INVALID, "needs 3072 bytes", "read", session, image, 3071, 0)
    fails(INVALID, "needs 6 bytes", "get_feature", session, "PixelFormat", image, 3)
    fails(NOT_FOUND, "did you mean", "execute", session, "TriggerSoftwear")
    fails(UNSUPPORTED, "gg_flat_open_arrays", "process", session, image, 9, image, 9, 0, 0)
    fails(TIMEOUT, "within 20 ms", "wait", session, 20)
    fails(INVALID, "timeout_ms", "wait", session, -1)

    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(call, "wait", session, 3600000)
        time.sleep(0.1)
        ok("close", session)
        assert waiting.result() in (NOT_RUNNING, BAD_HANDLE)


def test_plain_arrays_are_processed(arrays, picture):
    result = np.zeros_like(picture)
    fails(NOT_RUNNING, "no current frame", "read", arrays, result, result.nbytes, 0)
    fails(INVALID, "needs 1500 bytes", "process", arrays, picture, 1499, result, 1500, 0, 60000)
    fails(INVALID, "needs 1500 bytes", "process", arrays, picture, 1500, result, 0, 0, 60000)
    assert get("get_frame_value", arrays, "size_bytes", dtype=np.int64) == 1500

    # Whatever calls that time out leave behind, the next gets its own result.
    for i in range(20):
        assert call("process", arrays, picture, 1500, result, 1500, 0, 0) in (0, TIMEOUT)
        ok("process", arrays, picture + i, 1500, result, 1500, 0, 60000)
        assert np.array_equal(result, picture[:, ::-1] + i)
        if i == 10:
            ok("stop", arrays)


def test_lent_and_registered_memory_needs_no_copy(arrays, picture):
    lent, address = np.zeros(1, np.int32), np.zeros(1, np.int64)
    result = np.zeros_like(picture)
    ok("lend_buffer", arrays, 1500, lent, address)
    registered = get("register_array", arrays, result, result.nbytes)

    ctypes.memmove(address.item(), picture.ctypes.data, 1500)
    ok("process_buffers", arrays, lent.item(), registered, 0, 60000)
    assert np.array_equal(result, picture[:, ::-1])
    ok("process", arrays, result, 1500, address.item(), 1500, 0, 60000)
    ok("copy_from_buffer", lent.item(), 0, result, 1500)
    assert np.array_equal(result, picture)
    assert read_text("get_status", arrays, "plain_copy_reason") == ""

    fails(INVALID, "length", "copy_to_buffer", lent.item(), 1, picture, 1500)
    fails(LIMIT, "budget", "lend_buffer", arrays, 2**62, np.zeros(1, np.int32), address)
    fails(INVALID, "overlaps", "register_array", arrays, result, 10, np.zeros(1, np.int32))
    ok("close", registered)
    fails(BAD_HANDLE, "has been closed", "read_buffer", arrays, registered, 0)
    ok("close", arrays)
    assert call("copy_from_buffer", lent.item(), 0, result, 1) == BAD_HANDLE


def test_statistics_are_of_each_colour(backend, arrays, picture):
    result, value = np.zeros((30, 50, 3), np.uint8), np.zeros(1)
    bins = np.zeros(256, np.uint32)
    fails(NOT_RUNNING, "no current frame", "get_statistic", arrays, "mean", 0, value)
    ok("process", arrays, picture, 1500, result, 1500, 0, 60000)
    fails(NOT_FOUND, "stats=on", "read_histogram", arrays, 0, bins, bins.nbytes)

    session = get("open_arrays", "BayerRG8", 50, 30, 0)
    ok("set_option", session, "backend", backend)
    ok("set_pipeline", session, "stats=on")
    ok("process", session, picture, 1500, result, result.nbytes, 0, 60000)
    green = np.append(picture[::2, 1::2], picture[1::2, ::2])
    for channel, samples in enumerate([picture[::2, ::2], green, picture[1::2, 1::2]]):
        for name, expected in ("Minimum", samples.min()), ("mean", pytest.approx(samples.mean())):
            assert get("get_statistic", session, name, channel, dtype=float) == expected
        ok("read_histogram", session, channel, bins, bins.nbytes)
        assert np.array_equal(bins, np.bincount(samples.flat, minlength=256))
    fails(INVALID, "not from 0 to 2", "get_statistic", session, "mean", 3, value)
    fails(INVALID, "none of minimum", "get_statistic", session, "median", 0, value)
    fails(INVALID, "needs 1024 bytes", "read_histogram", session, 0, bins, 256)
    ok("close", session)


def test_a_stage_gives_its_result(picture, stage_library):
    session, total = get("open_arrays", "Mono8", 48, 30, 50), np.zeros(1, np.uint32)
    ok("set_option", session, "backend", "cpu")
    ok("set_pipeline", session, f"stage='{stage_library}:sum'")
    ok("process", session, picture, 1500, np.zeros_like(picture), 1500, 0, 60000)
    assert get("read_stage_result", session, "sum", total, 4) == 4
    assert total == picture[:, :48].sum()
    fails(NOT_FOUND, "no stage", "set_stage_enabled", session, "other", 0)
    ok("close", session)


@pytest.mark.parametrize("name", sorted(PROTOTYPES.keys() - {"list_cameras"}))
def test_wrong_handles_and_null_pointers_are_statuses(name, picture, request):
    closed, session = (get("open_arrays", "Mono8", 50, 30, 0) for _ in range(2))
    ok("close", closed)
    buffer = get("register_array", session, picture, 1500)
    nothing = [None if kind is ctypes.c_void_p else 0 for kind in list_types(name)]
    text = [np.zeros(9, np.uint8), 9] if name == "get_error" else nothing[1:]

    if name.startswith("open"):
        assert call(name, *nothing) == INVALID
    else:
        for handle in (closed, -1, 2**31 - 1):
            assert call(name, handle, *text) == BAD_HANDLE
        right, wrong = (buffer, session) if name.startswith("copy") else (session, buffer)
        if PROTOTYPES[name].startswith("int rig"):
            right, wrong = request.getfixturevalue("pair")[0], session
        assert name in ("close", "get_error") or call(name, wrong, *text) == BAD_HANDLE
        assert None not in nothing or call(name, right, *nothing[1:]) != 0
    ok("close", session)


def test_errors_are_kept_apart(arrays):
    fails(INVALID, "IPv4", "open", "gige:%s%n", np.zeros(1, np.int32))
    fails(INVALID, "none of backend", "set_option", arrays, "colour", "red")
    assert "IPv4" in read_text("get_error", 0)


def test_a_replay_loops_until_told_otherwise():
    session = get("open", f"replay:{Path(__file__).parents[1]}/record/version-1")
    ok("set_option", session, "paced", "off")
    ok("set_option", session, "loop", "on")
    ok("start", session)
    for _ in range(10):
        ok("wait", session, 60000)
    assert read_text("get_status", session, "state") == "running"
    ok("set_option", session, "loop", "off")
    while call("wait", session, 60000) == 0:
        pass
    assert read_text("get_status", session, "state") == "ended"
    ok("close", session)


@pytest.fixture
def camera():
    session = get("open", "sim")
    ok("set_option", session, "backend", "cpu")
    for name, value in ("PixelFormat", "Mono8"), ("Width", "128"), ("Height", "128"):
        ok("set_feature", session, name, value)
    ok("set_trigger_source", session, "Software")
    yield session
    call("close", session)


def take_image(session, triggered=True):
    image = np.zeros(128 * 128, np.uint8)
    if triggered:
        get("trigger", session, dtype=np.int64)
    ok("wait", session, 60000)
    ok("read", session, image, image.nbytes, 0)
    return image


def test_recordings_replay_what_was_live(camera, arrays, tmp_path):
    first, second, third = (str(tmp_path / name) for name in ("first", "second", "third"))
    fails(UNSUPPORTED, "gg_flat_open()", "start_recording", arrays, first)
    ok("start_recording", camera, first)
    fails(BUSY, "being recorded", "start_recording", camera, third)
    ok("start", camera)
    live = {first: [take_image(camera) for _ in range(3)]}
    ok("finish_recording", camera)
    take_image(camera)
    fails(INVALID, "first", "start_recording", camera, first)
    for name, expected in ("written", 3), ("lost", 0), ("bytes", 3 * 128 * 128):
        assert get("get_recording_counter", camera, name, dtype=np.int64) == expected
    ok("start_recording", camera, second)
    live[second] = [take_image(camera)]
    ok("close", camera)

    for folder, images in live.items():
        replay = get("open", f"replay:{folder}")
        ok("start", replay)
        for image in images:
            assert np.array_equal(take_image(replay, triggered=False), image)
        assert call("wait", replay, 60000) == END_OF_STREAM
        ok("close", replay)


@pytest.mark.parametrize("ending", ["finish_recording", "close"])
def test_a_recording_that_failed_says_so_once(camera, ending, tmp_path):
    resource = pytest.importorskip("resource")
    ok("start_recording", camera, str(tmp_path / "take"))
    ok("start", camera)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20000, limits[1]))
    try:
        for _ in range(2):
            take_image(camera)
        status = call(ending, camera)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert status == IO
    assert "too large" in read_text("get_error", camera)
    assert call("close", camera) == (BAD_HANDLE if ending == "close" else 0)


def test_a_waiting_thread_holds_up_no_other():
    handle = ctypes.c_int()
    assert call("open", "sim", ctypes.byref(handle)) == 0
    assert call("set_feature", handle.value, "TriggerMode", "On") == 0
    assert call("start", handle.value) == 0
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(call, "wait", handle.value, 3_600_000)
        for _ in range(20):
            assert call("wait", handle.value, 5) == TIMEOUT
            assert call("read", handle.value, np.zeros(8, np.uint8), 8, 0) == NOT_RUNNING
        assert call("stop", handle.value) == 0
        assert waiting.result() == NOT_RUNNING
    assert call("close", handle.value) == 0


@pytest.fixture
def pair():
    sessions = np.array([get("open", f"sim:{side}") for side in ("left", "right")], np.int32)
    for session in sessions.tolist():
        for name, value in ("PixelFormat", "Mono8"), ("Width", "128"), ("Height", "128"):
            ok("set_feature", session, name, value)
        ok("set_trigger_source", session, "Software")
    rig = get("open_rig", sessions, 2)
    ok("set_option", rig, "Wait_ms", "20000.5")
    yield rig, *sessions.tolist()
    for handle in rig, *sessions.tolist():
        call("close", handle)


def count(name, handle, key):
    return get(name, handle, key, dtype=np.int64)


@pytest.mark.parametrize("by_actions", [False, True])
def test_a_rig_gives_each_session_its_frame(pair, backend, by_actions):
    rig, left, right = pair
    for session, width in (left, 10), (right, 20):
        ok("set_option", session, "backend", backend)
        ok("set_pipeline", session, f"resize={width}x8")
    if by_actions:
        ok("synchronise", rig, 60000)
        ok("set_option", rig, "match", "Trigger")
        ok("use_actions", rig, "", 0)
    fails(NOT_RUNNING, "no current set", "get_set_value", rig, "complete", np.zeros(1, np.int64))
    ok("start", rig)
    assert read_text("get_status", rig, "state") == "running"
    for _ in range(3):
        number = get("trigger", rig, dtype=np.int64)
        ok("wait", rig, 60000)
        found = [count("get_set_value", rig, key) for key in ("complete", "present")]
        assert (found, count("get_set_value", rig, "trigger_number")) == ([1, 0b11], number)
        assert [count("get_frame_value", each, "width") for each in (left, right)] == [10, 20]
        assert count("get_frame_value", right, "trigger_number") == number
    fails(TIMEOUT, "No set", "wait", rig, 1)
    assert [count("get_counter", each, "delivered") for each in pair] == [3, 3, 3]


def test_a_batched_rig_is_read_as_one_array(pair, backend):
    rig, left, right = pair
    batch, mask = np.ones((2, 128, 128), np.uint8), np.zeros(2, np.uint8)
    for session in left, right:
        ok("set_option", session, "backend", backend)
        ok("set_pipeline", session, "output=mono8")
    fails(INVALID, "number of frames", "set_option", rig, "batch_length", "many")
    ok("set_option", rig, "batch", "on")
    ok("start", rig)
    ok("stop", left)
    get("trigger", rig, dtype=np.int64)
    ok("wait", rig, 60000)
    assert [count("get_set_value", rig, key) for key in ("count", "size_bytes")] == [2, batch.size]
    ok("read", rig, batch, batch.size, 0)
    ok("read_mask", rig, mask, 2)
    fails(INVALID, "length", "read_mask", rig, mask, 1)
    ok("read", right, image := np.zeros((128, 128), np.uint8), image.size, 0)
    assert (mask.tolist(), batch[0].any(), image.any()) == ([0, 1], False, True)
    assert np.array_equal(batch[1], image)


def test_tiles_come_one_after_the_other(arrays, picture):
    tiles, crop = np.zeros((2, 30, 30), np.uint8), np.zeros((4, 1), np.int32)
    ok("set_pipeline", arrays, "tiles=30x30+10")
    for _ in range(2):
        ok("process", arrays, picture, picture.size, tiles, tiles.size, 0, 60000)
    assert np.array_equal(tiles, [picture[:, :30], picture[:, 20:]])
    keys = ("tile_count", "component_count", "first_row", "overlap_rows")
    assert [count("get_frame_value", arrays, key) for key in keys] == [2, 1, 30, 0]
    ok("get_tile", arrays, 1, *crop)
    assert crop.ravel().tolist() == [20, 0, 30, 30]
    fails(INVALID, "from 0 to 1", "get_tile", arrays, 2, *crop)


def test_a_rig_goes_on_without_a_session_that_stops(pair):
    rig, left, right = pair
    ok("start", rig)
    ok("stop", left)
    get("trigger", rig, dtype=np.int64)
    ok("wait", rig, 60000)
    assert [count("get_set_value", rig, key) for key in ("complete", "present")] == [0, 0b10]
    fails(NOT_FOUND, "lacks this camera", "read", left, np.zeros(128 * 128, np.uint8), 128 * 128, 0)
    assert count("get_frame_value", right, "width") == 128
    ok("stop", rig)
    ok("close", left)
    fails(BAD_HANDLE, f"session {left} has been closed", "start", rig)


def test_a_session_is_its_rigs_until_that_is_closed(pair, arrays):
    rig, left, right = pair

    def refuse(status, text, *sessions):
        handles = np.array(sessions, np.int32)
        fails(status, text, "open_rig", handles, len(handles), np.zeros(1, np.int32))

    fails(BUSY, "in a rig", "start", left)
    fails(BUSY, "in a rig", "wait", left, 0)
    fails(BAD_HANDLE, "is a rig, not a session", "set_pipeline", rig, "")
    fails(INVALID, "decimal point", "set_option", rig, "tolerance_ms", "0,5")
    refuse(BUSY, "in a rig already", right)
    ok("close", rig)
    refuse(INVALID, "named twice", left, left)
    refuse(UNSUPPORTED, "for arrays", left, arrays)
    refuse(INVALID, "from 1 to 64", *65 * [left])
    ok("start", left)
    refuse(BUSY, "stop it first", right, left)
    assert take_image(left).any()
    ok("close", get("open_rig", np.array([right], np.int32), 1))


def test_a_rig_records_compressed(pair, tmp_path):
    rig = pair[0]
    fails(INVALID, "not nan", "set_recording_option", rig, "cap_mib", float("nan"))
    ok("set_recording_option", rig, "Compress", 1)
    ok("start_recording", rig, str(tmp_path / "take"))
    ok("start", rig)
    for _ in range(3):
        get("trigger", rig, dtype=np.int64)
        ok("wait", rig, 60000)
    ok("finish_recording", rig)
    written, size, stored = (
        count("get_recording_counter", rig, key) for key in ("written", "bytes", "stored_bytes")
    )
    assert (written, size) == (6, 6 * 128 * 128)
    assert 0 < stored < size


@pytest.mark.parametrize("has_event", [False, True])
def test_only_an_event_saves_what_came_before(camera, tmp_path, has_event):
    fails(NOT_RUNNING, "Nothing is being recorded", "save_event", camera)
    ok("set_recording_option", camera, "before", 600)
    ok("set_recording_option", camera, "memory_mib", 16)
    ok("start_recording", camera, str(tmp_path / "take"))
    ok("start", camera)
    for _ in range(3):
        take_image(camera)
    if has_event:
        ok("save_event", camera)
    ok("finish_recording", camera)
    assert count("get_recording_counter", camera, "written") == 3 * has_event
