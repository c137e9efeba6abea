"""Nobody gets into `gpugrab view` by accident, and a request stays in its folder."""

import contextlib
import http.client
import json
import os
import re
import shlex
import socket
import subprocess
from pathlib import Path

import numpy as np
import pytest
from viewer import PROGRAM, eventually, run_viewer

errors = pytest.importorskip("websockets.exceptions")

SMALL = "sim", "--set", "Width=64", "--set", "Height=48"
MIB = 1 << 20


@pytest.fixture(scope="module")
def viewer(tmp_path_factory):
    top = tmp_path_factory.mktemp("top")
    for name in ("inside", "inside-too"):
        (top / name).mkdir()
        np.save(top / name / "map.npy", np.zeros((48, 64), np.float32))
    (top / "inside/link.npy").symlink_to(top / "inside-too/map.npy")
    (top / "inside/door").symlink_to(top / "inside-too")
    (top / "inside/dangling.ini").symlink_to(top / "inside-too/new.ini")
    os.mkfifo(top / "inside/pipe.yaml")
    with run_viewer(top / "inside", *SMALL) as viewer:
        yield viewer


def fetch(viewer, path, method="GET", body=None, **headers):
    with contextlib.closing(http.client.HTTPConnection(viewer.host, timeout=60)) as connection:
        connection.request(method, path.replace("TOKEN", viewer.token), body, headers)
        response = connection.getresponse()
        return response.status, response.read().decode(), response.headers


def find_refusal(viewer, **options):
    with pytest.raises(errors.InvalidStatus) as refusal, viewer.connect(**options):
        pass
    return refusal.value.response.status_code


def test_it_listens_on_loopback_alone_unless_told(viewer, tmp_path):
    assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[0-9a-f]{32}", viewer.url)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.2", int(viewer.host.split(":")[1])), 60)

    with run_viewer(tmp_path, *SMALL, "--listen", "127.0.0.2") as other:
        assert other.host.startswith("127.0.0.2:")
        assert other.token != viewer.token
        assert fetch(other, "/?token=TOKEN")[0] == 200
        assert fetch(other, f"/?token={viewer.token}")[0] == 403


@pytest.mark.parametrize(
    "path",
    [
        "/",
        "/?token=",
        "/?token=TOKEN0",
        "/?token=0TOKEN",
        "/?x=TOKEN",
        "/main.js",
        "/TOKENx/main.js",
    ],
)
def test_nothing_is_served_without_the_token(viewer, path):
    status, text, _ = fetch(viewer, path)
    assert (status, viewer.token in text) == (403, False)


def test_the_socket_needs_the_token_too(viewer, monkeypatch):
    monkeypatch.setattr(viewer, "token", viewer.token[::-1])
    assert find_refusal(viewer) == 403


def test_only_its_own_files_are_served_and_they_ask_nothing_of_others(viewer):
    status, page, headers = fetch(viewer, "/?token=TOKEN")
    assert status == 200
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert "unsafe" not in headers["Content-Security-Policy"]
    assert "//" not in page
    assert fetch(viewer, "/TOKEN/main.js")[2]["Content-Type"].startswith("text/javascript")
    for path in ("/TOKEN/map.npy", "/TOKEN/../../etc/passwd", "/TOKEN/%2e%2e/inside-too/map.npy"):
        assert fetch(viewer, path)[0] in (400, 403, 404)


def test_the_host_must_be_this_machine(viewer):
    for host in (
        "evil.example",
        "127.0.0.1.evil.example",
        "localhost.evil.example:80",
        "192.0.2.1",
    ):
        assert fetch(viewer, "/?token=TOKEN", Host=host)[0] == 403
    for host in ("localhost:9000", "[::1]:9000", socket.gethostname()):
        assert fetch(viewer, "/?token=TOKEN", Host=host)[0] == 200


def test_the_origin_must_be_the_page(viewer):
    for origin in (
        "http://evil.example",
        "null",
        "http://127.0.0.1:1",
        f"http://{viewer.host}.evil.example",
    ):
        assert fetch(viewer, "/?token=TOKEN", Origin=origin)[0] == 403
        assert find_refusal(viewer, origin=origin) == 403
    assert find_refusal(viewer, origin=None) == 403


def test_a_request_cannot_load_code(viewer, stage_library):
    (viewer.folder / "own.so").write_bytes(Path(stage_library).read_bytes())
    words = [f"stage={stage_library}:sum", "stage=./own.so:sum", "stage=libm.so.6:cos"]
    words += [
        "STAGE = ./own.so:x",
        "'stage'=./own.so:x",
        "st\\age=./own.so:x",
        "gamma=2\u00a0stage=./own.so:x",
    ]
    with viewer.client() as client:
        for text in words:
            assert "would load code" in client.ask("pipeline", name="main", text=text)["error"]
        assert "would load code" in client.ask("key", key="stage", value="./own.so:x")["error"]
        assert "error" in client.ask("key", key="gamma", value="2' stage='./own.so:x")
        assert "error" in client.ask("key", key="gamma=2 stage", value="./own.so:x")
    loaded = Path(f"/proc/{viewer.process.pid}/maps").read_text()
    assert not re.search(r"own\.so|test_stage", loaded)


FILE_KEYS = ["dark", "FLAT", "defects", "remap", "calibration", "Lut"]


@pytest.mark.parametrize("key", FILE_KEYS)
def test_a_request_cannot_read_outside_the_folder(viewer, key):
    outside = viewer.folder.parent / "inside-too/map.npy"
    with viewer.client() as client:
        for path in (
            outside,
            "../inside-too/map.npy",
            "link.npy",
            "door/map.npy",
            "../none.npy",
            "door/none.npy",
            "pipe.yaml",
            "/dev/zero",
        ):
            assert (
                "is no file inside"
                in client.ask("pipeline", name="main", text=f"{key}={path}")["error"]
            )
        assert (
            "is no file inside"
            in client.ask("key", key="calibration", value="link.npy#left")["error"]
        )
        client.do("pipeline", name="main", text="dark=map.npy")


def test_every_key_that_reads_a_file_is_known_to_the_guard():
    root = Path(__file__).parents[2]
    keys = re.findall(r'\{"(\w+)", (\w+),', (root / "src/pipeline/pipeline.c").read_text())
    plain = {"KEYWORD", "SWITCH", "NUMBERS", "SIZE", "REGION", "TILES"}
    assert {key for key, syntax in keys if syntax not in plain} == {
        key.lower() for key in [*FILE_KEYS, "stage"]
    }


def test_a_request_cannot_write_outside_the_folder_or_over_other_files(viewer):
    outside = viewer.folder.parent / "inside-too"
    (viewer.folder / "other.ini").write_text("[Another]\nprogram=yes\n")
    with viewer.client() as client:
        for name in (
            str(outside / "a.ini"),
            "../inside-too/a.ini",
            "door/a.ini",
            "dangling.ini",
            "",
        ):
            assert "is no file inside" in client.ask("save", file=name)["error"]
        assert "is no set-up" in client.ask("save", file="other.ini")["error"]
        assert "end in .ini" in client.ask("save", file=".bashrc")["error"]
        assert "letters, digits" in client.ask("pipeline", name="a\n[camera b]", text="")["error"]
        client.do("set", name="DeviceUserID", value="../inside-too/x")
        assert (
            viewer.folder / client.do("snapshot", file="../a.png")["file"]
        ).parent == viewer.folder
    assert [path.name for path in outside.iterdir()] == ["map.npy"]
    assert (viewer.folder / "other.ini").read_text().startswith("[Another]")


def test_what_the_command_line_names_may_stay(tmp_path, viewer, stage_library):
    given = f"dark={viewer.folder}/map.npy stage={stage_library}:sum output=mono8"
    with (
        run_viewer(tmp_path, *SMALL, "--backend", "cpu", "--pipeline", given) as other,
        other.client() as client,
    ):
        client.do("pipeline", name="main", text=given + " gamma=2")
        assert shlex.split(client.status()["pipelines"][0]["text"]) == [*given.split(), "gamma=2"]
        assert (
            "load code"
            in client.ask("pipeline", name="main", text=given.replace(":sum", ":abort"))["error"]
        )


def test_a_message_above_a_mebibyte_is_refused(viewer):
    def pad(size):
        return json.dumps({"do": "status"}).ljust(size)

    with viewer.connect() as connection:
        connection.send(pad(MIB))
        assert "cameras" in connection.recv(60)
    for message in (pad(MIB + 1), pad(3 * MIB), [pad(MIB // 2), MIB * " "]):
        with viewer.connect() as connection, pytest.raises(errors.ConnectionClosed):
            connection.send(message) or connection.recv(60)
    assert fetch(viewer, "/?token=TOKEN", "POST", pad(2 * MIB))[0] == 413
    assert fetch(viewer, "/?token=TOKEN", "DELETE")[0] == 405


def test_clients_beyond_sixteen_are_refused(tmp_path):
    with run_viewer(tmp_path, *SMALL) as viewer, contextlib.ExitStack() as stack:
        clients = [stack.enter_context(viewer.client()) for _ in range(16)]
        assert find_refusal(viewer) == 503
        assert all(client.do("picture")["width"] == 64 for client in clients)
        clients[0].socket.close()
        eventually(lambda: fetch(viewer, "/TOKEN/socket")[0] != 503)
        assert stack.enter_context(viewer.client()).status()["state"] == "running"


def test_nonsense_gets_an_error_or_ends_that_connection_alone(viewer):
    for message in ("", "[]", "{", b"{}", '{"a":' + 100_000 * "[", "null", "{} {}x"):
        with viewer.connect() as connection, pytest.raises(errors.ConnectionClosed):
            connection.send(message) or connection.recv(60)

    values = [
        None,
        True,
        -1,
        0.5,
        1e300,
        "",
        "%n%s",
        [],
        {},
        [None] * 4,
        [-5, 1e8, -3, 0],
        [9] * 8,
        [1e8, 3],
    ]
    names = (
        "name",
        "names",
        "value",
        "text",
        "key",
        "area",
        "probe",
        "on",
        "file",
        "kind",
        "corners",
        "id",
    )
    verbs = (
        "features",
        "set",
        "auto_exposure",
        "pipeline",
        "key",
        "region",
        "show",
        "picture",
        "record",
        "save",
        "calibrate",
    )
    with viewer.client() as client:
        for value in values:
            assert "error" in client.ask("nothing", camera=value)
            for verb in verbs:
                assert "id" in client.ask(verb, **dict.fromkeys(names, value))
        assert client.status()["state"] == "running"


def test_a_client_that_asks_and_never_reads_is_cut_off(tmp_path):
    with (
        run_viewer(tmp_path, "sim", "--set", "Width=320", "--set", "Height=240") as viewer,
        viewer.connect(max_queue=1, close_timeout=0) as greedy,
        viewer.client() as client,
    ):
        client.picture()
        for _ in range(600):
            with contextlib.suppress(errors.ConnectionClosed):
                greedy.send(json.dumps({"do": "picture", "camera": 0}))
            client.do("picture")
        with pytest.raises(errors.ConnectionClosed):
            [greedy.recv(60) for _ in range(600)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--folder", "/nowhere"), "no folder /nowhere"),
        (("--listen", "localhost"), "takes an IP address"),
        (("--port", "65536"), "from 0 to 65535"),
        (("--port", "PORT"), "in use"),
        (("--pipeline", "crop=9999x1"), "outside the image"),
    ],
)
def test_bad_options_name_their_cause(viewer, arguments, message):
    arguments = [each.replace("PORT", viewer.host.split(":")[1]) for each in arguments]
    done = subprocess.run(
        [PROGRAM, "view", "sim", *arguments], capture_output=True, text=True, timeout=60
    )
    assert (done.returncode, done.stdout, message in done.stderr) == (2, "", True), done.stderr
