"""The manual's code blocks, a page at a time and in order, against an installed gpugrab."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ["GPUGRAB_TEST_BUILD"])
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
STILL_RUNNING = 124

pytestmark = pytest.mark.skipif(
    os.environ.get("ISOLATED") != "yes", reason="the examples broadcast, and there is no namespace"
)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    prefix = home / ".local"
    subprocess.run(["cmake", "--install", BUILD, "--prefix", prefix], check=True)
    lib = next(prefix.rglob("libgpugrab.so")).parent
    paths = {
        "PATH": f"{prefix}/bin:/usr/local/cuda/bin",
        "PKG_CONFIG_PATH": lib / "pkgconfig",
        "LD_LIBRARY_PATH": lib,
        "GST_PLUGIN_PATH": lib / "gstreamer-1.0",
    }
    ahead = {name: f"{path}:{os.environ.get(name, '')}" for name, path in paths.items()}
    return {**os.environ, **ahead, "HOME": str(home), "DISPLAY": ""}


def run_block(language, code, shell):
    if language == "python":
        Path("example.py").write_text(code)
        shell(f"{sys.executable} example.py")
    elif language == "c":
        Path("example.c").write_text(code)
        shell("cc -Wall -Werror example.c $(pkg-config --cflags --libs gpugrab); ./a.out")
    elif language == "cpp":
        Path("example.cpp").write_text(code)
        shell("c++ -std=c++17 -Wall -Werror example.cpp $(pkg-config --cflags --libs gpugrab)")
        shell("./a.out")
    elif language == "cuda":
        Path(code.split()[1]).write_text(code)
    elif language == "json":
        shown, real = json.loads(code), json.loads(shell("gpugrab grab sim --frames 1 --json"))
        assert (shown.keys(), shown["streams"][0].keys()) == (
            real.keys(),
            real["streams"][0].keys(),
        )
    elif code.startswith(("gst-launch", "gpugrab view")) and "num-buffers" not in code:
        for command in code.strip().split("\n\n"):
            shell(f"timeout 2 {command} || [[ $? == {STILL_RUNNING} ]]")
    else:
        shell(code)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_examples_run_and_links_lead_somewhere(page, environment, tmp_path, monkeypatch):
    def shell(script):
        return subprocess.check_output(["bash", "-ec", script], env=environment, timeout=120)

    text = page.read_text()
    for link in re.findall(r"\]\(([^)#]+)[^)]*\)", text):
        assert (page.parent / link).exists(), link

    monkeypatch.chdir(tmp_path)
    Path("build").symlink_to(BUILD)
    Path("samples").symlink_to(ROOT / "samples")
    # CI itself runs quickstart, and tests/packages has the CMake example.
    for language, code in re.findall(
        r"^```(c|cpp|cuda|json|python|sh)\n(.*?)^```", text, re.M | re.S
    ):
        for program in {"nvcc", "gst-launch-1.0"} & set(code.split()):
            if shutil.which(program, path=environment["PATH"]) is None:
                pytest.skip(f"{program} is not installed")
        if not code.startswith("./quickstart"):
            run_block(language, code, shell)
