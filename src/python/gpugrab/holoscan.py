"""A source operator for NVIDIA Holoscan. It needs the extra `gpugrab[holoscan]`."""

import dataclasses
import select
import threading
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from holoscan.conditions import AsynchronousCondition, AsynchronousEventState
from holoscan.core import Operator, Tensor

from . import errors
from .frame import Frame
from .stream import Stream

# How soon the waiting thread notices that the application is ending.
_POLL_S = 0.1


class SourceOp(Operator):  # type: ignore[misc]  # Holoscan has no types.
    """Sends each frame of a stream from the port "out", as tensors that share its memory.

    `open_stream` is called at the start, and only on the host that runs the operator's fragment.
    A message has the first pipeline's image as "image", or those of `pipelines` by their names.
    The operator ends after `frames` frames, or with its stream, whose failure it raises.

    The keys of the metadata begin with the operator's name and a dot, as in "left.timestamp_ns".
    They are id, timestamp_ns, utc_ns, trigger_number, the stream's counters, and the chunks.
    """

    stream: Stream | None = None

    def __init__(
        self,
        fragment: Any,
        *conditions: Any,
        open_stream: Callable[[], Stream],
        name: str = "camera",
        pipelines: Sequence[str] = (),
        frames: int | None = None,
    ) -> None:
        if frames is not None and frames < 1:
            raise errors.InvalidError(f"frames is 1 or more, or None, not {frames}")
        if isinstance(pipelines, str):
            raise TypeError(f"pipelines takes a list of names, such as [{pipelines!r}]")
        self._open_stream, self._pipelines, self._limit = open_stream, tuple(pipelines), frames
        self._has_frame = AsynchronousCondition(fragment, name=f"{name}_has_frame")
        self._wants_frame = threading.Semaphore(0)
        self._is_stopping = False
        self._waiter: threading.Thread | None = None
        super().__init__(fragment, *conditions, self._has_frame, name=name)

    def setup(self, spec: Any) -> None:
        spec.output("out")

    def start(self) -> None:
        self.stream = self._open_stream()
        self.stream.start()
        self._is_stopping = False
        self._wants_frame = threading.Semaphore(0)
        self._ask_for_frame()
        self._waiter = threading.Thread(target=self._wait, args=[self.stream], daemon=True)
        self._waiter.start()

    def _ask_for_frame(self) -> None:
        self._has_frame.event_state = AsynchronousEventState.EVENT_WAITING
        self._wants_frame.release()

    def _wait(self, stream: Stream) -> None:
        """Waiting in `compute` would hold up every operator that shares its thread."""
        poller = select.poll()
        poller.register(stream, select.POLLIN)
        while self._wants_frame.acquire() and not self._is_stopping:
            while not self._is_stopping:
                if poller.poll(1000 * _POLL_S):
                    self._has_frame.event_state = AsynchronousEventState.EVENT_DONE
                    break

    def _describe(self, frame: Frame, stream: Stream) -> None:
        numbers = {
            "id": frame.id,
            "timestamp_ns": frame.timestamp_ns,
            "utc_ns": frame.utc_ns,
            "trigger_number": frame.trigger_number,
            **dataclasses.asdict(stream.counters),
            **frame.chunks,
        }
        for key, number in numbers.items():
            # Without a type of C++'s, a value reaches another fragment as None.
            kind = (
                np.float64 if isinstance(number, float) else np.int64 if number < 0 else np.uint64
            )
            self.metadata.set(f"{self.name}.{key}", number, np.dtype(kind), cast_to_cpp=True)

    def compute(self, op_input: Any, op_output: Any, context: Any) -> None:
        assert self.stream is not None
        try:
            frame = self.stream.pop(0)
        except errors.TimeoutError:
            self._ask_for_frame()
            return
        except (errors.EndOfStreamError, errors.NotRunningError):
            self._has_frame.event_state = AsynchronousEventState.EVENT_NEVER
            return

        images = {name: frame[name] for name in self._pipelines} or {"image": frame.image}
        self._describe(frame, self.stream)
        op_output.emit({name: Tensor.as_tensor(image) for name, image in images.items()}, "out")
        if self.stream.counters.delivered == self._limit:
            self.stream.stop()
            self._has_frame.event_state = AsynchronousEventState.EVENT_NEVER
        else:
            self._ask_for_frame()

    def stop(self) -> None:
        """Closes the stream, whose counters can still be read."""
        self._is_stopping = True
        self._wants_frame.release()
        if self._waiter is not None:
            self._waiter.join()
        if self.stream is not None:
            self.stream.close()
