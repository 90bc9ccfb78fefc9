import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np  # noqa: F401  # Loads the BLAS that is limited.
import pytest
from threadpoolctl import threadpool_info

from egm_studio import jobs


def test_results_come_in_order_with_progress():
    heard = []
    with jobs.watching(jobs.Job(lambda *told: heard.append(told), threads=3)):
        assert list(jobs.parallel_map(lambda n: n * n, range(20), "Squaring")) == [
            n * n for n in range(20)
        ]
    assert heard == [("Squaring", done, 20) for done in range(20)]


def test_a_stopped_job_starts_no_more_work():
    job, started = jobs.Job(threads=2), []

    def work(number):
        started.append(number)
        job.stop.set()

    with jobs.watching(job), pytest.raises(jobs.Cancelled):
        list(jobs.parallel_map(work, range(1000), "Working"))
    assert len(started) <= 2


def test_nested_maps_do_not_wait_for_each_other():
    def row(size):
        return sum(jobs.parallel_map(abs, range(size), "Inner"))

    assert sum(jobs.parallel_map(row, [3] * 100, "Outer")) == 300


def test_blas_is_held_to_one_thread_from_any_thread_and_then_released():
    def numpy_threads():
        return min(one["num_threads"] for one in threadpool_info() if one["user_api"] == "blas")

    def inside():
        with jobs.serial_blas:
            return numpy_threads(), threading.current_thread()

    before = numpy_threads()
    with ThreadPoolExecutor(1) as other:
        (first, here), (second, there) = inside(), other.submit(inside).result()
    assert here is not there and first == second == 1
    assert numpy_threads() == before
