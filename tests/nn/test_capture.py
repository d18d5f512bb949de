from unittest.mock import Mock

import pytest
import torch

from fairseq_egd.nn.capture import captured, capturing


def test_a_failed_capture_is_ended_and_its_cause_is_raised():
    graph = Mock(**{"capture_end.side_effect": RuntimeError("capture invalidated")})
    with pytest.raises(torch.OutOfMemoryError), capturing(graph, None):
        raise torch.OutOfMemoryError
    assert [call[0] for call in graph.method_calls] == ["capture_begin", "capture_end", "reset"]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_works_on_after_running_out_of_memory_in_a_capture():
    count = torch.zeros(1, device="cuda")
    with pytest.raises(torch.OutOfMemoryError):
        captured(lambda: [count + 1, count.new_empty(2**40)], count.device)
    replay = captured(lambda: [count.add_(1) * 2], count.device)
    results = [replay() for _ in range(3)]
    assert [float(one) for [one] in results] == [2, 4, 6]
