import os
import subprocess
import sys

PROGRAM = """
import time, entails, numpy, threadpoolctl
judge = entails.load("small", threads=1)
source = " ".join(f"The {n}th depot sells boats, lamps and carpets to pilots." for n in range(40))
answer = "The ninth depot sells boats to pilots, and a few lamps as well. " * 10
threadpoolctl.threadpool_limits(2, "blas")
judge.check(answer, source)
time.sleep(0.3)
everything, own = time.process_time(), time.thread_time()
for _ in range(3):
    judge.check(answer, source)
print((time.process_time() - everything) / (time.thread_time() - own))
print(min(pool["num_threads"] for pool in threadpoolctl.threadpool_info() if pool["user_api"] == "blas"))
"""


def test_the_library_keeps_to_its_threads_and_leaves_numpys_as_they_were():
    plain = {name: x for name, x in os.environ.items() if not name.endswith("_NUM_THREADS")}
    cores, threads = subprocess.check_output([sys.executable, "-c", PROGRAM], env=plain).split()
    assert float(cores) < 1.1
    assert int(threads) == 2
