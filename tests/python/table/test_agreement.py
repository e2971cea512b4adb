"""Every operator of the table against PyTorch: in Python, and through each aclnn spelling."""

import pytest

import jumar
from jumar import ops
from table.aclnn_calls import SPELLINGS
from table.draw import Draw, parameters_of
from table.elementwise import ELEMENTWISE, elementwise_arguments, promoted
from table.others import OTHERS

torch = pytest.importorskip("torch")


# These lose digits to cancellation, so their errors go by the size of their terms.
ADDING = "add sub rsub addcmul addcdiv lerp lgamma digamma sum mean cumsum prod cumprod log_softmax"
ADDING += " layer_norm matmul mm bmm mv dot addmm baddbmm gelu gelu_tanh gelu_mode"


def draw_arguments(name, draw):
    if name in ELEMENTWISE:
        return elementwise_arguments(name, ELEMENTWISE[name][1], draw)
    names = [parameter for _, parameter, _ in parameters_of(name)]
    return dict(zip(names, OTHERS[name][0](draw), strict=True))


def expected_of(name, arguments):
    reference = promoted(ELEMENTWISE[name][0]) if name in ELEMENTWISE else OTHERS[name][1]
    results = reference(*arguments.values())
    return list(results) if isinstance(results, tuple) else [results]


def assert_agree(name, actual, expected, arguments):
    described = {
        key: (value.dtype, value.shape, value.stride()) if torch.is_tensor(value) else value
        for key, value in arguments.items()
    }
    for got, wanted in zip(actual, expected, strict=True):
        rtol = atol = 0
        if wanted.is_floating_point() or wanted.is_complex():
            info = torch.finfo(wanted.dtype)
            rtol, atol = info.eps * (1 if info.bits == 16 else 32), info.tiny
            if name in ADDING.split():
                sizes = wanted.abs().double().nan_to_num(0, 0, 0)
                atol = rtol * max(8, float(sizes.max()) if sizes.numel() else 0)
        torch.testing.assert_close(
            got, wanted, rtol=rtol, atol=atol, equal_nan=True, msg=lambda why: f"{described}\n{why}"
        )


def test_every_operator_has_a_reference():
    assert sorted([*ELEMENTWISE, *OTHERS]) == ops.__all__


@pytest.mark.filterwarnings("ignore:Casting complex")
@pytest.mark.parametrize("name", ops.__all__)
def test_python_agrees_with_pytorch(name):
    for seed in range(40):
        arguments = draw_arguments(name, Draw(f"{name} {seed}"))
        with jumar.settings(simd=["best", "avx2", "scalar"][seed % 3]):
            results = getattr(ops, name)(**arguments)
        actual = results if isinstance(results, tuple) else [results]
        assert_agree(name, map(torch.as_tensor, actual), expected_of(name, arguments), arguments)


@pytest.mark.filterwarnings("ignore:Casting complex")
@pytest.mark.parametrize("name", SPELLINGS)
def test_aclnn_agrees_with_pytorch(device, name):
    spelling = SPELLINGS[name]
    kinds = {parameter: kind for kind, parameter in spelling.parameters}
    numbers = [parameter for parameter, kind in kinds.items() if "aclScalar" in kind]
    checked = 0
    for seed in range(200):
        draw = Draw(f"{name} {seed}", numbers)
        arguments = draw_arguments(spelling.op, draw)
        values = arguments | {
            "cubeMathType": seed % 4,
            "speedMode": 0,
            "selfRef": arguments.get("self"),
        }
        if "keepdim" in arguments and "dim" not in kinds:
            arguments |= {"dim": [], "keepdim": False}
        elif isinstance(arguments.get("dim"), list) and kinds["dim"] == "int64_t":
            values["dim"] = draw.dim(arguments["self"])
            arguments["dim"] = [values["dim"]]
        expected = expected_of(spelling.op, arguments)
        if "selfRef" in kinds:
            outputs = [values["selfRef"]]
            if outputs[0].shape != expected[0].shape:
                continue
            if not torch.can_cast(expected[0].dtype, outputs[0].dtype):
                continue
            expected = [expected[0].to(outputs[0].dtype)]
        else:
            outputs = [draw.view(torch.full_like(each, 1).contiguous()) for each in expected]
            values |= zip([p for p in kinds if kinds[p] == "aclTensor*"], outputs, strict=True)
        device.call(spelling, *(values[parameter] for parameter in kinds))
        assert_agree(spelling.op, outputs, expected, arguments)
        if (checked := checked + 1) == 8:
            return
    pytest.fail("too few of the drawn arguments suit the in-place form")
