"""The library leaves the program that uses it alone."""

import os
import subprocess
import sys

HOST = """
import ctypes, os, random, sys, threading
import torch

def state():
    seen = []
    thread = threading.Thread(target=lambda: seen.append(torch.get_num_threads()))
    thread.start()
    thread.join()
    backends = torch.backends.cuda.cudnn_sdp_enabled(), torch.is_grad_enabled(), threading.active_count()
    return torch.get_num_threads(), seen, backends, torch.get_rng_state().tolist(), random.getstate()

asked, look_up = [], ctypes.CDLL.__getitem__
ctypes.CDLL.__getitem__ = lambda library, name: asked.append(name) or look_up(library, name)
before = state()

from fairseq_egd import EGD

def use(model):
    lists = [[(f"Vera Faro {'I' * (n % 9)}", "population", str(n))] for n in range(120)]
    texts = [one.text for one in model.describe_all(lists)]
    return texts, [one.triples for one in model.extract_all(texts)], model.describe(lists[0]).text

model = EGD.load(sys.argv[1], device="cpu")
first = use(model)
assert state() == before and "mallopt" not in asked
if not (child := os.fork()):
    import signal
    signal.alarm(120)
    os._exit(use(model) != first or use(EGD.load(sys.argv[1], device="cpu")) != first)
assert os.waitpid(child, 0)[1] == 0
"""


def test_using_a_model_changes_no_setting_and_works_after_a_fork(sample_model):
    threads = os.environ | {"OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"}
    done = subprocess.run(
        [sys.executable, "-c", HOST, sample_model], env=threads, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
