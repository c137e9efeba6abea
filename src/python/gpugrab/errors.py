"""An exception for each of the library's error codes."""

import builtins


class Error(Exception):
    """What all of gpugrab's exceptions derive from. The message names the cause."""


class InvalidError(Error, ValueError):
    """A malformed or senseless argument, text or file."""


class NotFoundError(Error, LookupError):
    """No such camera, feature, stage or pipeline."""


class UnsupportedError(Error):
    """A pixel format, file or ability that is not there."""


class LimitError(Error):
    """Above a stated limit, such as the pinning budget."""


class NoMemoryError(Error, MemoryError):
    """Host or device memory ran out."""


class BusyError(Error):
    """In use by another stream or program."""


class FileError(Error, OSError):
    """A file or socket failed."""


class CameraError(Error):
    """The camera failed or went away."""


class NoGpuError(Error):
    """No usable CUDA driver or device."""


class GpuError(Error):
    """A CUDA call failed; starting again may work."""


class GpuLostError(Error):
    """The CUDA context is lost: the process must restart."""


class TimeoutError(Error, builtins.TimeoutError):
    """Nothing came in the time given."""


class NotRunningError(Error):
    """The call needs a running stream."""


class StageError(Error):
    """A stage of the application's own failed."""


class EndOfStreamError(Error, EOFError):
    """A replay has delivered its last frame."""


class FramesHeldError(Error):
    """No frame can come, because the program holds them all."""


# In the order of GgError, from 1.
BY_CODE: tuple[type[Error], ...] = (
    Error,
    InvalidError,
    NotFoundError,
    UnsupportedError,
    LimitError,
    NoMemoryError,
    BusyError,
    FileError,
    CameraError,
    NoGpuError,
    GpuError,
    GpuLostError,
    TimeoutError,
    NotRunningError,
    StageError,
    EndOfStreamError,
)
