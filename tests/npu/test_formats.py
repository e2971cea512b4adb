"""FRACTAL_NZ, as a kernel sees it and as PyTorch does."""

import ctypes

import numpy as np
import pytest
import torch
import torch_npu

NZ, ND = 29, 2


@pytest.fixture
def allowed():
    torch.npu.config.allow_internal_format = True
    yield
    torch.npu.config.allow_internal_format = False


def test_a_cast_changes_nothing_unless_the_program_allows_it():
    x = torch.ones(32, 32).npu()
    assert torch_npu.npu_format_cast(x, NZ).data_ptr() == x.data_ptr()


@pytest.mark.usefixtures("allowed")
@pytest.mark.parametrize(("dtype", "width"), [(np.float16, 16), (np.int8, 32), (np.float32, 16)])
def test_a_kernel_sees_strips_and_pytorch_sees_rows(dtype, width):
    values = np.random.default_rng(0).integers(1, 100, (2, 20, 50)).astype(dtype)
    plain = torch.from_numpy(values)
    x = torch_npu.npu_format_cast(plain.npu(), NZ)
    assert torch_npu.get_npu_format(x) == NZ

    wanted = np.zeros((2, 64 // width, 32, width), dtype)
    for batch, row, column in np.ndindex(values.shape):
        wanted[batch, column // width, row, column % width] = values[batch, row, column]
    assert ctypes.string_at(x.data_ptr(), wanted.nbytes) == wanted.tobytes()

    assert torch.equal(x.cpu(), plain)
    assert torch.equal(x.mT.contiguous().cpu(), plain.mT)
    assert torch.equal(x[1, 3:].amax(0).cpu(), plain[1, 3:].amax(0))
    x[0, :, 7] = plain[0, :, 7] = 0
    back = torch_npu.npu_format_cast(x, ND)
    assert ctypes.string_at(back.data_ptr(), values.nbytes) == values.tobytes()


@pytest.mark.usefixtures("allowed")
def test_a_weight_is_cast_in_place():
    layer, x = torch.nn.Linear(40, 24), torch.randn(3, 40)
    wanted = layer(x)
    weight = layer.weight.detach().npu()
    torch_npu.npu_format_cast_(weight, NZ)
    assert torch_npu.get_npu_format(weight) == NZ
    got = torch.nn.functional.linear(x.npu(), weight, layer.bias.npu())
    torch.testing.assert_close(got.cpu(), wanted)
