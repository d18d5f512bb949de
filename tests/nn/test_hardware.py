import re

import torch

from fairseq_egd.nn.hardware import run_on_cores


def test_workers_share_out_the_threads_that_a_host_has_set():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        seen = run_on_cores(lambda _: torch.__config__.parallel_info(), [1, 2])
        counts = [set(re.findall(r"_get_max_threads\(\) : (\d+)", one)) for one in seen]
        assert counts == [{"1"}, {"1"}] and torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(before)
