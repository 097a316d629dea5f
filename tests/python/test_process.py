"""Runnel as a guest in a process: the GIL, signals, threads, forks, exit and GL contexts."""

import ctypes
import shutil
import signal
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.sparse import csgraph

import runnel

PRELUDE = """
import os, signal, sys, threading, time
import numpy as np
import runnel

def small_job(backend="auto"):
    weights = np.ones((700, 700) if backend == "auto" else (9, 9))
    return runnel.shortest_path(weights, "dense", backend=backend, threads=2)[0, 1]

def long_job():
    # Many seconds of one core, from a matrix that takes no memory.
    weights = np.broadcast_to(np.linspace(0.5, 1, 7000), (7000, 7000))
    runnel.shortest_path(weights, "dense", backend="cpu", threads=1)
    print("the long job ended", flush=True)
"""


def python(code):
    return [sys.executable, "-W", "ignore", "-c", PRELUDE + textwrap.dedent(code)]


def output_of(code, launcher=()):
    command = [*launcher, *python(code)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_ctrl_c_stops_a_job_and_the_next_one_works():
    code = """
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.7, print, ["running"], {"flush": True}).start()
        try:
            long_job()
        except KeyboardInterrupt:
            print("stopped", flush=True)
        print(runnel.shortest_path([[0, 2], [0, 0]], backend="cpu", threads=1)[0, 1])
    """
    with subprocess.Popen(python(code), stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout.readline() == "running\n"  # Which also needs the GIL to be free.
        child.send_signal(signal.SIGINT)
        sent = time.monotonic()
        assert child.stdout.readline() == "stopped\n"
        assert time.monotonic() - sent < 3
        assert child.stdout.read() == "2.0\n"
    assert child.returncode == 0


def test_a_match_stops_inside_a_block_of_rows():
    # The clock is the processor's, so a busy machine does not matter.
    code = """
        rows = np.random.default_rng(1).random((16384, 64), np.float32)
        def seconds_of_a_match():
            start = time.process_time()
            try:
                runnel.match(rows, rows, backend="cpu", threads=1)
            except KeyboardInterrupt:
                print("stopped")
            return time.process_time() - start
        whole = seconds_of_a_match()
        signal.signal(signal.SIGPROF, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_PROF, whole / 5)
        print(seconds_of_a_match() < 0.7 * whole)
    """
    assert output_of(code) == "stopped\nTrue\n"


def test_any_handler_runs_during_a_call_and_only_its_exception_stops_it():
    code = """
        def on_alarm(*_):
            ticks.append(small_job("cpu"))
            if len(ticks) == 3:
                raise TimeoutError
            signal.setitimer(signal.ITIMER_REAL, 0.05)
        ticks = []
        os.mkfifo("silent")
        writer = os.open("silent", os.O_RDWR)
        signal.signal(signal.SIGALRM, on_alarm)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            runnel.read_graph("silent")
        except TimeoutError:
            print(len(ticks))
    """
    assert output_of(code) == "3\n"


def test_other_threads_run_during_a_call():
    code = """
        os.mkfifo("pipe")
        def write():
            with open("pipe", "w") as pipe:  # This waits for the reader.
                pipe.write("a,b,1")
        threading.Thread(target=write).start()
        print(runnel.read_graph("pipe").labels)
    """
    assert output_of(code) == "('a', 'b')\n"


def test_calls_from_many_threads_keep_apart(random, backend):
    graphs = [random.integers(0, 50, (n, n)) for n in range(20, 44)]
    start = threading.Barrier(3)
    with ThreadPoolExecutor(3, initializer=start.wait) as pool:
        results = pool.map(lambda graph: runnel.floyd_warshall(graph, backend=backend), graphs)
    for graph, result in zip(graphs, results, strict=True):
        assert_array_equal(result, csgraph.floyd_warshall(graph))


def test_a_small_job_starts_no_thread():
    code = """
        before = os.listdir("/proc/self/task")
        print(small_job("cpu"), os.listdir("/proc/self/task") == before)
    """
    assert output_of(code) == "1.0 True\n"


def test_idle_contexts_do_not_pile_up():
    code = """
        import resource
        def peak_after(memories):
            for memory in memories:
                runnel.shortest_path([[0]], backend="cpu", threads=1, memory=memory)
            return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        before = peak_after(range(1000, 1100))
        print(peak_after(range(1100, 3100)) - before < 4000)  # KiB. A context takes about 25.
    """
    assert output_of(code) == "True\n"


def test_ctrl_c_stops_the_wait_for_a_pipes_writer():
    code = """
        os.mkfifo("unopened")
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        try:
            runnel.read_graph("unopened")
        except KeyboardInterrupt:
            print("stopped")
    """
    assert output_of(code) == "stopped\n"


def test_a_forked_child_starts_afresh():
    code = """
        import multiprocessing
        small_job()
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(*pool.map(small_job, ["auto"] * 3), small_job())
    """
    assert output_of(code) == "1.0 1.0 1.0 1.0\n"


def test_a_forked_child_is_told_that_it_cannot_use_its_parents_driver(gpu_backend):
    code = f"""
        small_job("{gpu_backend}")
        if os.fork() == 0:
            try:
                small_job("{gpu_backend}")
            except runnel.DeviceError as error:
                print("spawn" in str(error), small_job(), flush=True)
            os._exit(0)
        print(os.wait()[1], small_job("{gpu_backend}"))
    """
    assert output_of(code) == "True 1.0\n0 1.0\n"


def is_built_with_cuda():
    try:
        runnel.devices("cuda")
    except runnel.DeviceError as error:
        return "without the CUDA toolkit" not in str(error)
    return True


def test_a_fork_is_not_blamed_for_a_back_end_that_was_not_built():
    if is_built_with_cuda():
        pytest.skip("this build has CUDA")
    code = """
        runnel.devices()
        if os.fork() == 0:
            try:
                runnel.devices("cuda")
            except runnel.DeviceError as error:
                print(error, flush=True)
            os._exit(0)
        os.wait()
    """
    assert "without the CUDA toolkit" in output_of(code)


def test_the_interpreter_exits_cleanly_with_work_under_way(backend):
    code = f"""
        import atexit
        def busy():
            while True:
                small_job("{backend}")
        small_job("{backend}")
        atexit.register(lambda: print(small_job("{backend}")))
        for work in (busy, long_job):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.2)
    """
    assert output_of(code) == "1.0\n"


def test_the_error_for_a_negative_cycle_needs_no_scipy():
    code = """
        sys.modules["scipy"] = None
        try:
            runnel.shortest_path([[-1]])
        except runnel.NegativeCycleError as error:
            print(error.cycle)
    """
    assert output_of(code) == "[0]\n"


@pytest.fixture
def egl():
    """EGL, with a context of the test's own current on this thread."""
    surfaceless, opengl_api = 0x31DD, 0x30A2
    try:
        egl = ctypes.CDLL("libEGL.so.1")
    except OSError:
        pytest.skip("there is no libEGL")
    for name in ("eglGetPlatformDisplay", "eglCreateContext", "eglGetCurrentContext"):
        getattr(egl, name).restype = ctypes.c_void_p
    display = ctypes.c_void_p(egl.eglGetPlatformDisplay(surfaceless, None, None))
    if not egl.eglInitialize(display, None, None):
        pytest.skip("no EGL driver has the surfaceless platform")
    assert egl.eglBindAPI(opengl_api)
    context = ctypes.c_void_p(egl.eglCreateContext(display, None, None, None))
    assert egl.eglMakeCurrent(display, None, None, context)
    yield egl
    egl.eglMakeCurrent(display, None, None, None)
    egl.eglDestroyContext(display, context)


def test_the_callers_gl_context_stays_current(egl, gpu_backend):
    own = egl.eglGetCurrentContext()
    assert own
    runnel.devices()
    assert runnel.shortest_path(np.ones((5, 5)), backend=gpu_backend).sum() == 20
    assert egl.eglGetCurrentContext() == own


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="there is no xvfb-run")
def test_the_callers_glx_context_stays_current_and_keeps_its_state(gpu_backend):
    code = f"""
        from ctypes import CDLL, byref, c_float, c_int, c_void_p
        x, gl = CDLL("libX11.so.6"), CDLL("libGL.so.1")
        def handle(function, *arguments):
            function.restype = c_void_p
            return c_void_p(function(*arguments))
        rgba, line_width = 4, 0x0B21
        display = handle(x.XOpenDisplay, None)
        visual = handle(gl.glXChooseVisual, display, 0, (c_int * 2)(rgba, 0))
        own = handle(gl.glXCreateContext, display, visual, None, True)
        pixmap = handle(x.XCreatePixmap, display, handle(x.XDefaultRootWindow, display), 8, 8, 24)
        drawable = handle(gl.glXCreateGLXPixmap, display, visual, pixmap)
        assert gl.glXMakeCurrent(display, drawable, own)
        gl.glLineWidth(c_float(3))

        print(small_job("{gpu_backend}"))
        width = c_float()
        gl.glGetFloatv(line_width, byref(width))
        print(handle(gl.glXGetCurrentContext).value == own.value, width.value)
    """
    launcher = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 64x64x24"]
    assert output_of(code, launcher) == "1.0\nTrue 3.0\n"
