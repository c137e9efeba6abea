"""A running `gpugrab view`, and a client that speaks as its page does."""

import contextlib
import io
import json
import os
import signal
import subprocess
import time
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest

PROGRAM = Path(os.environ["GPUGRAB_TEST_BUILD"]) / "gpugrab"
PATIENCE = 60


def eventually(condition):
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


class Client:
    def __init__(self, socket):
        self.socket = socket

    def ask(self, verb, **more):
        self.socket.send(json.dumps({"id": 1, "do": verb, "camera": 0, **more}))
        reply = self.socket.recv(PATIENCE)
        if isinstance(reply, str):
            return json.loads(reply)
        header, pixels = reply.split(b"\0", 1)
        reply = json.loads(header)
        if reply["encoding"] == "jpeg":
            pixels = np.asarray(pytest.importorskip("PIL.Image").open(io.BytesIO(pixels)))
        else:
            pixels = np.frombuffer(pixels, np.uint8).reshape(int(reply["area"][3]), -1, 3)
        return {**reply, "pixels": pixels}

    def do(self, verb, **more):
        reply = self.ask(verb, **more)
        assert "error" not in reply, reply["error"]
        return reply

    def status(self, camera=0):
        return self.do("status")["cameras"][camera]

    def picture(self, **more):
        """Of a frame with a preview, which was taken after all changes so far."""
        replies = [self.do("picture", **more)]

        def take(has_preview):
            replies.append(self.do("picture", after=replies[-1]["number"], **more))
            return has_preview in (None, "statistics" in replies[-1])

        for _ in range(3):
            take(None)
        eventually(lambda: take(True))
        return replies[-1]


class Viewer:
    def __init__(self, process, url, folder):
        self.process, self.url, self.folder = process, url, folder
        self.host = urlsplit(url).netloc
        self.token = parse_qs(urlsplit(url).query)["token"][0]

    def connect(self, **options):
        connect = pytest.importorskip("websockets.sync.client").connect
        options = {"origin": f"http://{self.host}", "max_size": None, "proxy": None, **options}
        return connect(f"ws://{self.host}/{self.token}/socket", **options)

    @contextlib.contextmanager
    def client(self):
        with self.connect() as socket:
            yield Client(socket)


@contextlib.contextmanager
def run_viewer(folder, *arguments):
    """It must end cleanly on Ctrl-C, and have logged no GLib warning."""
    command = [PROGRAM, "view", "--folder", folder, *arguments]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as process:
        try:
            url = process.stdout.readline().strip()
            if not url and "without libsoup" in (problem := process.stderr.read()):
                pytest.skip("gpugrab was built without libsoup")
            assert url, problem
            yield Viewer(process, url, Path(folder))
            process.send_signal(signal.SIGINT)
            log = process.communicate(timeout=PATIENCE)[1]
            assert process.returncode == 0, log
            assert "CRITICAL" not in log
            assert "WARNING **" not in log
        finally:
            process.kill()
