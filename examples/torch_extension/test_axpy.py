"""Run these with `pytest`, beside jumar's wheel or with the SDK's set_env.sh sourced."""

import pytest
import torch


@pytest.mark.parametrize("shape", [(1, 1), (32, 32), (300, 77)])
def test_axpy(shape: tuple[int, int]) -> None:
    x, y = torch.randn(shape), torch.randn(shape)
    z = torch.empty(shape[::-1], device="npu")
    torch.ops.example.axpy_(z, x.to("npu").t(), y.to("npu").t(), 0.5)
    torch.testing.assert_close(z.relu().cpu(), (0.5 * x + y).t().relu())


def test_an_overrun_is_raised_and_work_goes_on() -> None:
    """On a device this would overwrite some other tensor, in silence."""
    x, short = torch.ones(100).to("npu"), torch.empty(50).to("npu")
    torch.ops.example.axpy_(short, x, x, 1.0)
    with pytest.raises(RuntimeError, match=r"axpy\.cpp:\d+: error: gm-out-of-bounds.* 200 bytes"):
        short.cpu()
    torch.ops.example.axpy_(x, x.clone(), x.clone(), 1.0)
    assert x.sum().item() == 200
