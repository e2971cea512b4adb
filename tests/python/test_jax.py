"""jumar.jax.jit against JAX's own results."""

import jumar
import numpy as np
import pytest

jax = pytest.importorskip("jax")
jnp = pytest.importorskip("jax.numpy")
jit = pytest.importorskip("jumar.jax").jit

TABLE = np.random.default_rng(0).standard_normal((50, 8)).astype(np.float32)
IDS = np.array([[7, 3, 49, 7], [0, -1, 42, 5]])


def assert_as_jax(function, *args, **kwargs):
    ours, theirs = jit(function)(*args, **kwargs), jax.jit(function)(*args, **kwargs)
    assert jax.tree.structure(ours) == jax.tree.structure(theirs)
    for got, expected in zip(jax.tree.leaves(ours), jax.tree.leaves(theirs), strict=True):
        assert isinstance(got, jax.Array)
        np.testing.assert_array_equal(got, expected, strict=True)


@pytest.mark.parametrize("dtype", ["float32", "bfloat16", "int32"])
def test_lookups(graph_compiler, dtype):
    assert_as_jax(lambda table, ids: table[ids], jnp.asarray(TABLE * 9, dtype), IDS)


def test_a_gradient(graph_compiler):
    def gradient(table, ids, upstream):
        return jax.vjp(lambda t: t[ids], table)[1](upstream)

    assert_as_jax(gradient, TABLE, IDS, np.ones((2, 4, 8)))


def test_trees_keywords_constants_and_unused_arguments(graph_compiler):
    captured = jnp.asarray(TABLE)

    def function(parameters, unused, *, shift):
        ids = parameters["ids"] + shift
        return {"own": parameters["table"][ids], "more": [captured[ids], None, ids]}

    assert_as_jax(function, {"table": TABLE.T.T[::-1], "ids": IDS}, 1.5, shift=-1)
    assert_as_jax(lambda: captured[IDS])


def test_one_graph_for_each_signature(graph_compiler, monkeypatch):
    compiled, compile_ = [], jumar.jax._compile
    monkeypatch.setattr(jumar.jax, "_compile", lambda *a: compiled.append(a) or compile_(*a))
    take = jit(lambda table, ids, axis: jnp.take(table, ids, axis), static_argnames="axis")
    for ids, axis in ([1, 2], 0), ([3, 0], 0), ([3, 0], 1), ([5], 1), ([4, 4], 1):
        assert (take(TABLE, np.array(ids), axis) == np.take(TABLE, ids, axis)).all()
    assert len(compiled) == 3


def test_what_cannot_run_says_why(graph_compiler):
    with pytest.raises(jumar.BuildError, match=r"stablehlo\.fft. is not supported"):
        jit(lambda x: jnp.fft.fft(x))(TABLE.astype(np.complex64))
    with pytest.raises(TypeError, match="outermost"):
        jax.vmap(jit(lambda x: x))(TABLE)


def test_operators_read_jax_arrays_and_do_not_write_them():
    table = jnp.asarray(TABLE, jnp.bfloat16)
    assert (jumar.gather(table, jnp.asarray(IDS), 0) == table[IDS]).all()
    with pytest.raises(ValueError, match="read-only"):
        jumar.gather(TABLE, [0], out=jnp.zeros(1))
