"""The table's operators at their edges: accuracy, rounding, overlap and size."""

import itertools

import numpy as np
import pytest

import jumar
from jumar import ops
from table.aclnn_calls import SPELLINGS
from table.draw import parameters_of

torch = pytest.importorskip("torch")
F = torch.nn.functional


def ulps(got, wanted):
    """The largest error, in units in the last place. Special values must be equal."""
    rounded = wanted.to(got.dtype)
    finite = rounded.isfinite()
    torch.testing.assert_close(got[~finite], rounded[~finite], equal_nan=True)
    sizes = rounded.abs().clamp(max=torch.finfo(got.dtype).max * 0.9)
    spacing = np.spacing(sizes.numpy()).astype(np.float64)
    return float(((got.double() - wanted).abs() / torch.as_tensor(spacing))[finite].max())


ACCURATE = "exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh"
ACCURATE += " acosh atanh erf erfc erfinv pow atan2 fmod"


@pytest.mark.parametrize(
    ("name", "dtype"),
    [*itertools.product(ACCURATE.split(), [np.float32, np.float64]), ("lgamma", np.float32)],
)
def test_floats_of_every_exponent_are_accurate_and_the_same_on_every_target(name, dtype):
    values = np.random.default_rng(1)
    anything = np.frombuffer(values.bytes(100_000 * dtype().itemsize), dtype).reshape(2, -1)
    usual = values.standard_normal((2, 100_000)) * values.choice([0.3, 3, 30, 300], 100_000)
    inputs = torch.as_tensor(np.hstack([anything, usual.astype(dtype)]))
    inputs = inputs[: len(parameters_of(name))]
    got = getattr(ops, name)(*inputs)
    # PyTorch's vector forms of some overflow early, and it takes strided elements one by one.
    strided = inputs.double().repeat_interleave(2, 1)[:, ::2]
    assert ulps(got, getattr(torch, name)(*strided)) <= 5
    for simd in ("avx2", "scalar"):
        with jumar.settings(simd=simd):
            torch.testing.assert_close(
                getattr(ops, name)(*inputs), got, rtol=0, atol=0, equal_nan=True
            )


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_short_floats_in_registers_give_the_bits_of_the_plain_loops(dtype):
    torch.manual_seed(0)
    x, y = torch.randn(2, 3, 4500 + 7).to(dtype)

    def results():
        mapped = ops.add(x, y, 0.3), ops.mul(x, 0.3), ops.lt(x, y[0]), ops.where(y > 0, x, y[:, :1])
        mapped += ops.exp(x), ops.gelu(x), ops.sqrt(x.abs())
        return *mapped, ops.sum(x, 1, dtype=torch.float32), ops.amin(x[:, :300], 1)

    with jumar.settings(simd="scalar"):
        plain = results()
    for simd in ("best", "avx2"):
        with jumar.settings(simd=simd):
            torch.testing.assert_close(results(), plain, rtol=0, atol=0)


def test_a_power_that_a_double_can_hold_is_exact():
    pairs = [(b, e) for b in range(-300, 300) for e in range(54) if abs(b) ** e < 2**53]
    bases, exponents = np.array(pairs, np.float64).T
    assert ops.pow(bases, exponents).tolist() == [b**e for b, e in pairs]
    assert (ops.pow(bases * bases, 0.5) == abs(bases)).all()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_rows_of_every_short_length_sort_stably(dtype):
    values = np.random.default_rng(4)
    for length in range(1, 140):
        x = values.choice(np.array([-1, -0.0, 0, 2, 3, np.inf, np.nan], dtype), (3, length))
        np.testing.assert_array_equal(ops.argsort(x), np.argsort(x, stable=True))


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("length", [128, 1024, 5001])
def test_a_matrix_times_a_long_vector_is_exact_on_small_integers(dtype, length):
    whole = np.random.default_rng(5).integers(-2, 3, (8, length + 3))
    matrix, vector = whole.astype(dtype)[1:, 3:], whole.astype(dtype)[0, :2:-1]
    wanted = whole[1:, 3:] @ whole[0, :2:-1]
    np.testing.assert_array_equal(ops.mv(matrix, vector), wanted)
    np.testing.assert_array_equal(ops.matmul(vector, matrix.T), wanted)
    assert ops.dot(matrix[0], vector) == wanted[0]


def test_nextafter_at_the_edges():
    edges = np.float32([0, -0.0, 1e-45, -1e-45, 1, -1, 3.4028235e38, np.inf, -np.inf, np.nan])
    with np.errstate(all="ignore"):
        wanted = np.nextafter(edges, edges[:, None])
    got = ops.nextafter(edges, edges[:, None])
    np.testing.assert_array_equal(got, wanted)
    assert (np.signbit(got) == np.signbit(wanted))[wanted == 0].all()


@pytest.mark.parametrize("shape", [(3_000_001,), (70_001, 40), (40, 70_001)])
def test_a_long_sum_is_accurate_and_does_not_depend_on_the_threads(shape):
    x = np.random.default_rng(2).random(shape, np.float32)
    axis = int(np.argmax(shape))
    sums = []
    for threads in (1, 3):
        with jumar.settings(threads=threads):
            sums.append(ops.sum(x, axis))
    np.testing.assert_array_equal(*sums)
    np.testing.assert_allclose(sums[0], x.sum(axis, np.float64), rtol=5e-7)


@pytest.mark.parametrize("dtype", [np.uint16, np.uint32, np.uint64])
@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("add", np.add),
        ("mul", np.multiply),
        ("floor_divide", np.floor_divide),
        ("lt", np.less),
        ("maximum", np.maximum),
        ("bitwise_right_shift", np.right_shift),
        ("bitwise_left_shift", np.left_shift),
    ],
)
def test_the_unsigned_types_that_pytorch_lacks_agree_with_numpy(name, reference, dtype):
    values = np.random.default_rng(3)
    a = values.integers(0, np.iinfo(dtype).max, 999, dtype, endpoint=True)[::-1]
    b = values.integers(1, 70, 999, dtype) if "shift" in name else a[::-1] | 1
    np.testing.assert_array_equal(getattr(ops, name)(a, b), reference(a, b), strict=True)
    np.testing.assert_array_equal(ops.sort(a)[0], np.sort(a), strict=True)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16])
def test_a_result_that_is_larger_than_the_caches(dtype):
    x = torch.arange(1 << 25, dtype=torch.int16).to(dtype)
    out = torch.zeros_like(x)
    ops.neg(x[3:-1], out=out[3:-1])
    assert torch.equal(out[3:-1], -x[3:-1])
    assert not out[:3].any()
    assert out[-1] == 0


def test_a_float_becomes_an_integer_by_saturating():
    x = np.array([np.nan, -np.inf, -1e30, -1.9, 0.9, 127.9, 1e30, np.inf], np.float32)
    for dtype in (np.int8, np.uint8, np.int32, np.uint32, np.int64, np.uint64):
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        assert ops.to(x, dtype).tolist() == [0, low, low, max(low, -1), 0, 127, high, high]


def test_an_output_that_interleaves_with_an_input_sees_the_old_values():
    x = np.arange(90_000.0).reshape(300, 300)
    expected = x + x.T
    assert ops.add(x, x.T, out=x) is x
    np.testing.assert_array_equal(x, expected)
    expected = x @ x
    np.testing.assert_array_equal(ops.mm(x, x, out=x), expected)


def test_a_result_is_rounded_to_its_own_dtype_unless_the_function_takes_one(device):
    x, out = torch.tensor([100, 100], dtype=torch.int8), torch.zeros(2, dtype=torch.int32)
    device.call(SPELLINGS["aclnnAdd"], x, x, 1, out)
    assert out.tolist() == [-56, -56]
    x, out = torch.tensor([0, 1], dtype=torch.float16), torch.zeros(2)
    device.call(SPELLINGS["aclnnSoftmax"], x, 0, out)
    torch.testing.assert_close(out, x.float().softmax(0))


def test_layer_norm_may_drop_its_statistics(device):
    x, out = torch.arange(6.0).view(2, 3), torch.zeros(2, 3)
    device.call(SPELLINGS["aclnnLayerNorm"], x, [3], None, None, 1e-5, out, None, None)
    torch.testing.assert_close(out, F.layer_norm(x, [3]))
