"""Frames from GigE Vision and USB3 Vision cameras to a CUDA GPU.

with gpugrab.Stream("sim", "resize=640x640 output=chw16f") as stream:
    for frame in stream:
        tensor = torch.from_dlpack(frame)
"""

from . import _platform as _platform  # First, as it lets the extension find its DLLs.
from ._native import lib as _lib
from .batch import Batch
from .camera import Camera, CameraInfo, Feature, change_camera_address, list_cameras
from .errors import (
    BusyError,
    CameraError,
    EndOfStreamError,
    Error,
    FileError,
    FramesHeldError,
    GpuError,
    GpuLostError,
    InvalidError,
    LimitError,
    NoGpuError,
    NoMemoryError,
    NotFoundError,
    NotRunningError,
    StageError,
    TimeoutError,
    UnsupportedError,
)
from .feed import Feed
from .frame import Frame
from .image import Image, Statistics
from .recorder import Recorder, RecorderCounters
from .recording import RecordedFrame, Recording
from .rig import Clock, FrameSet, Rig, RigCounters
from .simulator import Simulator
from .source import Replay, Source
from .stream import Counters, Stream

__all__ = [
    "Batch",
    "BusyError",
    "Camera",
    "CameraError",
    "CameraInfo",
    "Clock",
    "Counters",
    "EndOfStreamError",
    "Error",
    "Feature",
    "Feed",
    "FileError",
    "Frame",
    "FrameSet",
    "FramesHeldError",
    "GpuError",
    "GpuLostError",
    "Image",
    "InvalidError",
    "LimitError",
    "NoGpuError",
    "NoMemoryError",
    "NotFoundError",
    "NotRunningError",
    "RecordedFrame",
    "Recorder",
    "RecorderCounters",
    "Recording",
    "Replay",
    "Rig",
    "RigCounters",
    "Simulator",
    "Source",
    "StageError",
    "Statistics",
    "Stream",
    "TimeoutError",
    "UnsupportedError",
    "change_camera_address",
    "list_cameras",
    "set_pinning_budget_bytes",
]

__version__: str = _lib.gg_get_version()


def set_pinning_budget_bytes(budget: int) -> None:
    """The most page-locked memory that all streams may hold; 0 is a quarter of RAM."""
    _lib.gg_set_pinning_budget_bytes(budget)
