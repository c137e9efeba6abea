"""A Holoscan application of two fragments, which may run on two hosts.

"capture" receives a camera and shrinks its frames. "analysis" prints a line of JSON for each.
Holoscan's own options say which of them runs where; without any, both run here.
"""

import argparse
import json
from typing import Any

import cupy
import gpugrab
import numpy as np
from gpugrab.holoscan import SourceOp
from holoscan.core import Application, Fragment, Operator

parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
parser.add_argument("--camera", default="sim")
parser.add_argument("--frames", type=int, default=30)
options, _ = parser.parse_known_args()


def open_stream() -> gpugrab.Stream:
    return gpugrab.Stream(options.camera, "resize=160x120 output=mono8")


class Capture(Fragment):  # type: ignore[misc]
    def compose(self) -> None:
        self.add_operator(SourceOp(self, open_stream=open_stream, frames=options.frames))


class Report(Operator):  # type: ignore[misc]
    def setup(self, spec: Any) -> None:
        spec.input("in")

    def compute(self, op_input: Any, op_output: Any, context: Any) -> None:
        tensor = op_input.receive("in")["image"]
        is_on_gpu = hasattr(tensor, "__cuda_array_interface__")
        pixels = (cupy if is_on_gpu else np).asarray(tensor)
        print(json.dumps({"sum": int(pixels.sum()), **dict(self.metadata.items())}), flush=True)


class Analysis(Fragment):  # type: ignore[misc]
    def compose(self) -> None:
        self.add_operator(Report(self, name="report"))


class TwoHosts(Application):  # type: ignore[misc]
    def compose(self) -> None:
        capture, analysis = Capture(self, name="capture"), Analysis(self, name="analysis")
        self.add_flow(capture, analysis, {("camera.out", "report.in")})


if __name__ == "__main__":
    TwoHosts().run()
