"""Four cameras, one batch and a pretrained model. Skipped without timm, photographs or weights."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parents[2] / "samples/classify.py"

# The model's labels for the files.
SUBJECTS = {"kodim08": "library", "kodim13": "valley", "kodim19": "beacon", "kodim23": "macaw"}


def test_cameras_give_the_labels_of_their_photographs(backend):
    pytest.importorskip("timm")
    if "GPUGRAB_TEST_DATA" not in os.environ:
        pytest.skip("GPUGRAB_TEST_DATA is not set")
    # The tests' network namespace cannot reach the hub.
    if "GPUGRAB_TEST_MODEL" not in os.environ:
        pytest.skip("GPUGRAB_TEST_MODEL does not name a folder with timm/resnet18.a1_in1k")
    files = [Path(os.environ["GPUGRAB_TEST_DATA"], f"kodak/{name}.png") for name in SUBJECTS]
    options = ["--backend", backend, "--model", os.environ["GPUGRAB_TEST_MODEL"]]

    output = subprocess.check_output([sys.executable, SAMPLE, *files, *options], text=True)
    assert output.count(f"(4, 3, 224, 224) on {backend}") == 3
    assert output.count("as in the file") == 12
    for name, subject in SUBJECTS.items():
        assert output.count(f"{name}.png: {subject}") == 3
