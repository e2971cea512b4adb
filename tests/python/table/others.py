"""For each operator that is not elementwise, its arguments and its twin in PyTorch."""

import pytest

from table.draw import ALL, FLOATS, ORDERED, REALS, Draw
from table.elementwise import ELEMENTWISE, elementwise_arguments, promoted

torch = pytest.importorskip("torch")


def with_mode(name, dtypes, modes):
    def arguments(draw):
        return [*elementwise_arguments(name, dtypes, draw).values(), draw.randrange(len(modes))]

    return arguments, lambda *values: promoted(ELEMENTWISE[modes[values[-1]]][0])(*values[:-1])


def filling(draw):
    x = draw.any(ALL)
    value = draw.number(True) if "value" in draw.numbers else draw.any(ALL, [], span=1)
    return x, abs(value) if x.dtype == torch.uint8 and value is not True else value


def casting(draw):
    x = draw.any(ALL)
    return x.abs() if x.is_floating_point() or x.is_complex() else x, draw.choice(ALL)


def copying(draw):
    src, dtype = casting(draw)
    return draw.tensor(dtype, [*draw.shape(1, 1)[: src.numel() < 99], *src.shape]), src


def joining(draw, same):
    shape = draw.shape(draw.randint(1, 3))
    dim = draw.randrange(-len(shape), len(shape))
    parts = []
    for _ in range(draw.randint(1, 4)):
        shape[dim] = shape[dim] if same else draw.randint(0, 20)
        parts.append(draw.any(ALL if draw.flag() else FLOATS, shape))
    return parts, dim


def padding(draw):
    x = draw.any(ALL, draw.shape(draw.randint(1, 4), 1))
    sizes = x.shape[::-1][: draw.randint(0, x.dim())]
    return x, [draw.randint(-((size - 1) // 2), 3) for size in sizes for _ in "ab"], 3


def adding_rows(draw):
    x = draw.any(REALS, draw.shape(draw.randint(1, 3), 1), span=1)
    dim, shape = draw.dim(x), list(x.shape)
    index = torch.as_tensor(draw.values.integers(0, shape[dim], draw.randint(0, 9)))
    shape[dim] = len(index)
    return x, dim, draw.view(index), draw.tensor(x.dtype, shape, span=1), draw.choice([1, 2])


def reducing(dtypes, least=0, special=False):
    def arguments(draw):
        x = draw.any(dtypes, draw.shape(least=least), special=special, span=1)
        return x, draw.dims(x), draw.flag()

    return arguments


def along(dtypes, *more, least=0, **how):
    def arguments(draw):
        x = draw.any(dtypes, draw.shape(least=least), **how)
        return x, draw.dim(x), *(each(draw) if callable(each) else each for each in more)

    return arguments


def near_one(arguments):
    """So that long products neither overflow nor vanish."""

    def run(draw):
        x, *rest = arguments(draw)
        return 1 + x / 512 if x.is_floating_point() else x, *rest

    return run


def exact(reference):
    """Computed in double, and rounded to the dtype of the first argument."""

    def run(*values):
        wide = [v.double() if torch.is_tensor(v) and v.dtype in FLOATS else v for v in values]
        return reference(*wide).to(values[0].dtype if values[0].dtype in FLOATS else None)

    return run


def prod(x, dims, keepdim, _):
    folded = sorted(dim % max(x.dim(), 1) for dim in dims) or range(x.dim())
    for dim in folded[::-1]:
        x = x.prod(dim, keepdim)
    return x if x.is_floating_point() else x.long()


def ranking(draw):
    x, dim = along(ORDERED, special=True)(draw)
    length = x.shape[dim] if x.dim() else 1
    return x, min(length, draw.choice([0, 1, 5, 50, length // 2, length])), dim, draw.flag(), True


def topk(x, k, dim, largest, _):
    ranked = x.sort(dim=dim, descending=largest, stable=True)
    return tuple(each.narrow(dim, 0, k) if x.dim() else each for each in ranked)


def norming(draw):
    x = draw.any(FLOATS, draw.shape(draw.randint(1, 3), 1))
    row = list(x.shape[draw.randrange(x.dim()) :])
    return x, row, draw.tensor(x.dtype, row), draw.tensor(x.dtype, row)


def layer_norm(x, row, weight, bias, eps):
    weight, bias = (each if each is None else each.double() for each in (weight, bias))
    out, *statistics = torch.native_layer_norm(x.double(), row, weight, bias, eps)
    return out.to(x.dtype), *(
        each.to(torch.promote_types(x.dtype, FLOATS[0])) for each in statistics
    )


def rms_norm(x, gamma, eps):
    rstd = (x.double().square().mean(list(range(-gamma.dim(), 0)), True) + eps).rsqrt()
    return (x * rstd * gamma).to(x.dtype), rstd.to(torch.promote_types(x.dtype, FLOATS[0]))


def factors(left=None, right=None):
    def arguments(draw):
        m, k, n = (draw.choice([0, *[1, 3, 17, 70] * 3]) for _ in "mkn")
        dtype, batch = draw.choice(FLOATS), [draw.randint(1, 3), draw.randint(1, 3)]
        shapes = []
        for rank, matrix in ((left, [m, k]), (right, [k, n])):
            whole = (batch if rank else [draw.choice([1, size]) for size in batch]) + matrix
            rank = rank or draw.randint(1, 4)
            shapes.append([k] if rank == 1 else whole[-rank:])
        return *(draw.tensor(dtype, shape, span=1) for shape in shapes), None

    return arguments


def adding_product(rank):
    def arguments(draw):
        a, b, _ = factors(rank, rank)(draw)
        x = draw.tensor(a.dtype, draw.narrower([*a.shape[:-1], b.shape[-1]]))
        return x, a, b, draw.choice([0, 1, 1, 0.5]), draw.choice([1, 1, -2]), None

    return arguments, exact(lambda x, a, b, beta, alpha, _: beta * x + alpha * (a @ b))


def then(arguments, more):
    def run(draw):
        values = arguments(draw)
        return more(draw, *values) if callable(more) else (*values, more)

    return run


def alone(draw):
    return [draw.any(ALL)]


PRODUCT = exact(lambda a, b, _: a @ b)

# Name: what draws the arguments, and the reference.
OTHERS = {
    "div_mode": with_mode("fmod", REALS, ["div", "trunc_divide", "floor_divide"]),
    "gelu_mode": with_mode("gelu", FLOATS, ["gelu", "gelu_tanh"]),
    "to": (casting, lambda x, dtype: x.to(dtype)),
    "copy": (copying, lambda x, src: x.clone().copy_(src)),
    "fill": (filling, lambda x, value: x.clone().copy_(torch.as_tensor(value))),
    "zeros_like": (alone, torch.zeros_like),
    "ones_like": (alone, torch.ones_like),
    "masked_fill": (
        then(filling, lambda draw, x, v: (x, draw.any([torch.bool], draw.narrower(x.shape)), v)),
        lambda x, mask, value: torch.where(mask, torch.as_tensor(value).to(x.dtype), x),
    ),
    "arange": (
        lambda draw: (draw.number(True) - 5, draw.choice([5, 9.5, 3000]), draw.number(False), None),
        lambda start, end, step, _: torch.arange(start, end, step),
    ),
    "cat": (lambda draw: joining(draw, False), torch.cat),
    "stack": (lambda draw: joining(draw, True), torch.stack),
    "permute": (then(alone, lambda d, x: (x, d.sample(range(x.dim()), x.dim()))), torch.permute),
    "flip": (then(alone, lambda draw, x: (x, draw.dims(x))), torch.flip),
    "constant_pad_nd": (padding, torch.constant_pad_nd),
    "index_add": (
        adding_rows,
        exact(lambda x, dim, index, rows, alpha: x.index_add(dim, index, rows, alpha=alpha)),
    ),
    "sum": (then(reducing(ALL), None), exact(lambda x, dims, keep, _: x.sum(dims, keep))),
    "prod": (then(near_one(reducing(ORDERED)), None), exact(prod)),
    "mean": (then(reducing(FLOATS), None), exact(lambda x, dims, keep, _: x.mean(dims, keep))),
    "amax": (reducing(ORDERED, 1, True), torch.amax),
    "amin": (reducing(ORDERED, 1, True), torch.amin),
    "any": (reducing(ALL), lambda x, dims, keep: x.bool().any(dims or None, keep)),
    "all": (reducing(ALL), lambda x, dims, keep: x.bool().all(dims or None, keep)),
    "max": (along(ORDERED, Draw.flag, least=1, special=True), torch.max),
    "min": (along(ORDERED, Draw.flag, least=1, special=True), torch.min),
    "argmax": (along(REALS, Draw.flag, least=1, special=True), torch.argmax),
    "argmin": (along(REALS, Draw.flag, least=1), torch.argmin),
    "cumsum": (along(ALL, None, span=1), exact(lambda x, dim, _: x.cumsum(dim))),
    "cumprod": (near_one(along(ORDERED, None, span=1)), exact(lambda x, dim, _: x.cumprod(dim))),
    "sort": (
        along(ORDERED, Draw.flag, True, special=True),
        lambda x, dim, descending, _: x.sort(dim=dim, descending=descending, stable=True),
    ),
    "argsort": (
        along(ORDERED, Draw.flag),
        lambda x, dim, descending: x.argsort(dim=dim, descending=descending, stable=True),
    ),
    "topk": (ranking, topk),
    "softmax": (along(FLOATS, None), exact(torch.softmax)),
    "log_softmax": (along(FLOATS, None), exact(torch.log_softmax)),
    "layer_norm": (
        then(norming, lambda d, x, row, *w: (x, row, *(d.choice([v, None]) for v in w), 1e-3)),
        layer_norm,
    ),
    "rms_norm": (then(norming, lambda _, x, row, gamma, bias: (x, gamma, 1e-3)), rms_norm),
    "matmul": (factors(), PRODUCT),
    "mm": (factors(2, 2), PRODUCT),
    "bmm": (factors(3, 3), PRODUCT),
    "mv": (factors(2, 1), PRODUCT),
    "dot": (factors(1, 1), PRODUCT),
    "addmm": adding_product(2),
    "baddbmm": adding_product(3),
}
