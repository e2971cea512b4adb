"""ATen operators on `npu`, against the same call on the CPU."""

import copy

import pytest
import torch
import torch_npu
from torch.testing import assert_close
from torch.utils._pytree import tree_leaves, tree_map_only

F = torch.nn.functional


def values(*shape):
    return torch.randn(shape, generator=torch.Generator().manual_seed(sum(shape)))


X, IMAGE, IDS = values(4, 3), values(2, 3, 6, 6), torch.tensor([2, 0, 2, 1])


def assign(x):
    y = x.clone()
    y[1:, ::2] += 1
    y[y > 1] = 0
    y.t()[0].mul_(2)
    return y


CALLS = {
    "arithmetic": (lambda x: (2 - x.true_divide(x.exp()) / 3 + x.t()[0, 0]) % 1.5, X),
    "wrapped numbers": (lambda x: (2**x, torch.where(x > 0, x, 1.0), x.xlogy(2)), X),
    "views": (assign, X),
    "several results": (lambda x: (*x.sort(0), *x.max(1), x.nonzero(), x[x > 0]), X),
    "lists": (lambda x: (torch.cat([x, x]), *torch._foreach_mul([x, x[0]], 2.0)), X),
    "conjugates": (
        lambda x: torch.view_as_real(torch.fft.rfft(x).conj() @ torch.fft.rfft(x).mT),
        X,
    ),
    "composites": (lambda x: F.scaled_dot_product_attention(x[None], x[None], x[None]), X),
    "convolution": (lambda x, w: F.max_pool2d(F.conv2d(x, w), 2), IMAGE, values(4, 3, 3, 3)),
    "loss": (F.cross_entropy, X, IDS),
    "gather": (lambda x, i: x.gather(1, i[:, None]), X, IDS),
    "index_select": (lambda x, i: x.index_select(0, i), X, IDS),
    "embedding": (lambda x, i: F.embedding(i, x, padding_idx=0), X, IDS),
    "repeat_interleave": (
        lambda x, i: (x.repeat_interleave(i, 0), x.repeat_interleave(2, 1)),
        X,
        IDS,
    ),
    "cross": (lambda x: torch.linalg.cross(x, x.flip(0) ** 2), X),
    "empty": (lambda x: (x[:0] + 1, x[:0].sum(0)), X),
}


def results_and_gradients(function, arguments, device):
    moved = [a.to(device, copy=True).requires_grad_(a.is_floating_point()) for a in arguments]
    results = tree_leaves(function(*moved))
    assert {result.device.type for result in results} == {device}
    sum(result.square().sum() for result in results if result.requires_grad).backward()
    return tree_map_only(torch.Tensor, torch.Tensor.cpu, (results, [a.grad for a in moved]))


@pytest.mark.parametrize("name", CALLS)
def test_results_and_gradients_are_the_cpus(name):
    function, *arguments = CALLS[name]
    assert_close(*(results_and_gradients(function, arguments, each) for each in ("npu", "cpu")))


@pytest.mark.parametrize("name", ["add", "sub", "mul", "div"])
@pytest.mark.parametrize("other", [X[0], 3, torch.tensor(3), IDS[:, None] + 1])
def test_each_form_of_the_arithmetic_that_goes_through_aclnn(name, other):
    def forms(x, y):
        function, in_place = getattr(torch, name), getattr(x.clone(), f"{name}_")
        return function(x, y), function(y, x), function(x, y, out=x.new_empty(0)), in_place(y)

    moved = other.npu() if isinstance(other, torch.Tensor) and other.dim() else other
    assert_close([each.cpu() for each in forms(X.npu(), moved)], list(forms(X, other)))


def test_a_model_trains_as_on_the_cpu():
    class Model(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.norm, self.lstm = torch.nn.BatchNorm1d(3), torch.nn.LSTM(3, 3)

        def forward(self, x):
            return self.lstm(self.norm(x))[0]

    host = Model()
    device = copy.deepcopy(host).npu()
    for model, x in (host, X), (device, X.npu()):
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1, momentum=0.9)
        for _ in range(2):
            F.mse_loss(model(x), x).backward()
            optimizer.step()
    assert_close(device.state_dict(), host.state_dict(), check_device=False)


def test_jit_compile_changes_nothing():
    torch.npu.set_compile_mode(jit_compile=True)
    assert_close((X.npu() * X.npu()).cpu(), X * X)


def test_out_is_resized_and_returned():
    out = torch.empty(0, device="npu")
    assert torch.cumsum(X.npu(), 0, out=out) is out
    assert_close(out.cpu(), X.cumsum(0))


def test_a_missing_16_bit_kernel_is_computed_in_float():
    assert_close(
        torch.cdist(X.half().npu(), X.half().npu(), p=1).cpu(),
        torch.cdist(X.half().float(), X.half().float(), p=1).half(),
    )
    with pytest.raises(RuntimeError, match="dtype"):
        torch.dot(X[0].half().npu(), X[0].npu())


def test_random_numbers_follow_the_npus_generator_alone():
    torch.npu.manual_seed(3)
    state = torch.get_rng_state()
    first, second = (torch.rand(8, device="npu") for _ in range(2))
    assert torch.equal(torch.get_rng_state(), state)
    assert not torch.equal(first, second)
    assert torch.equal(
        torch.rand(8, device="npu", generator=torch.Generator("npu").manual_seed(3)), first
    )


def test_devices_do_not_mix():
    there = X.to("npu:1")
    assert (there * 2).device == there.device
    assert_close(there.index_select(0, IDS.to("npu:1")).to("npu:0").cpu(), X[IDS])
    assert_close((there * torch.tensor(2.0))[IDS].cpu(), 2 * X[IDS])
    for other in X, X.npu():
        with pytest.raises(RuntimeError, match="same device"):
            torch.atan2(there, other)


def test_jumars_own_operator_names_a_bad_index_and_work_goes_on():
    with pytest.raises(RuntimeError, match=r"aclnnGather: index\[0\] is 9"):
        X[0].npu().gather(0, torch.tensor([9]).npu()).cpu()
    assert X[0].npu().gather(0, IDS.npu())[0].item() == X[0, 2]


def test_a_vendor_operator_is_named_and_work_goes_on():
    with pytest.raises(RuntimeError, match="Iou"):
        torch_npu.npu_iou(values(2, 4).npu(), values(2, 4).npu()).cpu()
    assert_close(X.npu().index_select(0, IDS.npu()).cpu(), X[IDS])


def test_memory_is_counted_exactly_and_given_back():
    X.npu().requires_grad_().exp().sum().backward()  # Autograd's thread frees memory too.
    torch.npu.empty_cache()
    torch.npu.reset_peak_memory_stats()
    before, (free, _) = torch.npu.memory_allocated(), torch.npu.mem_get_info()
    tensor = torch.empty(1001, dtype=torch.uint8, device="npu")
    assert torch.npu.memory_allocated() == before + 1001
    del tensor
    torch.npu.empty_cache()
    assert torch.npu.max_memory_allocated() == before + 1001
    assert (torch.npu.memory_allocated(), torch.npu.mem_get_info()[0]) == (before, free)
    with pytest.raises(RuntimeError, match="NPU out of memory"):
        torch.empty(1 << 50, device="npu")


def test_int32_sorts_through_a_float_view_and_a_computed_nan_stays_last():
    keys = torch.tensor([7, -1, 0, 3, -1], dtype=torch.int32).npu()
    ordered, places = keys.view(torch.float32).sort(stable=True)
    assert ordered.view(torch.int32).tolist() == [-1, -1, 0, 3, 7]
    assert places.tolist() == [1, 4, 2, 3, 0]
    assert torch.tensor([-1.0, 4.0]).npu().sqrt().sort().indices.tolist() == [1, 0]


@pytest.mark.parametrize("dtype", [torch.int32, torch.int64])
def test_one_hot_answers_in_the_type_of_its_indices(dtype):
    assert_close(F.one_hot(IDS.to(dtype).npu(), 4).cpu(), torch.eye(4, dtype=dtype)[IDS])


def test_lists_that_are_copied_may_mix_devices():
    targets = [torch.zeros(4, 3).npu(), torch.zeros_like(IDS)]
    torch._foreach_copy_(targets, [X.npu(), IDS])
    assert_close([each.cpu() for each in targets], [X, IDS])


def test_a_dtype_cast_takes_pytorchs_dtypes_and_names_the_vendors():
    assert_close(torch_npu.npu_dtype_cast(X.npu(), torch.half).cpu(), X.half())
    with pytest.raises(RuntimeError, match="vendor's dtype"):
        torch_npu.npu_dtype_cast(X.npu(), torch_npu.hifloat8)


def test_a_quantized_tensor_is_refused_by_name():
    scales, zeros = torch.ones(4).npu(), torch.zeros(4, dtype=torch.int32).npu()
    with pytest.raises(RuntimeError, match="quantize_per_channel: jumar has no quantized"):
        torch.quantize_per_channel(X.npu(), scales, zeros, 0, torch.qint8)


def test_half_is_sampled_and_its_norms_are_differentiated_in_float():
    def sampled_and_gradient(image, grid):
        sampled = F.grid_sample(image, grid.requires_grad_(), align_corners=False)
        sampled.sum().backward()
        return [each.detach().cpu().half() for each in (sampled, grid.grad)]

    image, grid = IMAGE.half(), values(2, 5, 5, 2).half()
    assert_close(
        sampled_and_gradient(image.npu(), grid.npu()),
        sampled_and_gradient(image.float(), grid.float()),
        rtol=0,
        atol=0,
    )

    def weights_gradient(x):
        weight = torch.ones(6, device=x.device, requires_grad=True)
        F.layer_norm(x, [6], weight).sum().backward()
        return weight.grad.cpu()

    rows = values(4000, 6).half()
    assert_close(weights_gradient(rows.npu()), weights_gradient(rows.float()), atol=1e-3, rtol=1e-4)
