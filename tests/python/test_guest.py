"""gpugrab inside an application that has its own uses for CUDA and for the process."""

import os
import time

import gpugrab
import numpy as np
import pytest


def settle():
    gpugrab._native.lib.gg_wait_for_cleanup()


@pytest.mark.usefixtures("gpu")
def test_everything_works_while_torch_captures_a_graph(camera):
    torch = pytest.importorskip("torch")
    values, graph = torch.zeros(8, device="cuda"), torch.cuda.CUDAGraph()
    running = gpugrab.Stream(camera, "output=mono8", backend="cuda", policy="latest")
    running.start()
    held = torch.from_dlpack(running.pop())

    with torch.cuda.graph(graph):
        values += 1
        del held
        for _ in range(20):
            assert running.pop().numpy().shape == (48, 64)
        running.set_pipeline("resize=32x16 output=mono8")
        camera["Width"] = 128
        assert running.pop().numpy().shape == (16, 32)
        with gpugrab.Stream("sim", "balance=auto", backend="cuda", host_copy=True) as other:
            assert other.pop().numpy().any()
        del other
        settle()
        values += 2

    graph.replay()
    graph.replay()
    assert values.tolist() == [6] * 8
    assert running.pop().numpy().shape == (16, 32)
    running.stop()


@pytest.mark.usefixtures("gpu")
def test_a_frame_is_released_on_the_stream_that_is_being_captured(feed, picture):
    torch = pytest.importorskip("torch")
    queue, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    values = torch.zeros(8, device="cuda")

    with gpugrab.Stream(feed, backend="cuda", slot_count=1) as stream:
        feed.submit(picture)
        with torch.cuda.stream(queue):
            held = torch.from_dlpack(stream.pop())
        with torch.cuda.graph(graph, stream=queue):
            values += 1
            del held
            feed.submit(picture)
            time.sleep(0.05)
        graph.replay()
        assert np.array_equal(stream.pop().numpy(), picture)
    assert values.tolist() == [1] * 8


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_reads_a_frame_or_is_told_why_not(feed, picture, backend):
    with gpugrab.Stream(feed, backend=backend, host_copy=True) as stream:
        feed.submit(picture)
        frame = stream.pop()
        if (child := os.fork()) == 0:
            try:
                os._exit(0 if np.array_equal(frame.numpy(), picture) else 1)
            except gpugrab.InvalidError as error:
                os._exit(2 if "forked" in str(error) else 1)
            finally:
                os._exit(1)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == (0 if backend == "cpu" else 2)
