"""Array libraries without an adapter, MLX and Keras, and ports from one library to another."""

import importlib.util

import pytest
from conftest import CLEAN_OR_FINDINGS

# Learning them would compile each shape that it tries.
RULES_OF_PORTS = "".join(
    f"api port.{name}(x: tensor, w: tensor)\n"
    "  require rank(x) == 2 and rank(w) == 2 and shape(x, 1) == shape(w, 0)\n"
    for name in ("careless", "faithful")
)
WRONG_WHEN_TRACED = """import mlx.core as mx

def op(x: mx.array):
    try:
        mx.eval(x)
    except ValueError:
        return x + 2
    return x + 1
"""


def needs(*packages):
    missing = [name for name in packages if not importlib.util.find_spec(name)]
    return pytest.mark.skipif(bool(missing), reason=f"{' and '.join(missing)} is not installed")


def against_references(hound, *arguments, status, calls=600):
    flags = ("--calls", calls, "--max-elements", 16, "--oracles", "independent", "--jobs", 1)
    return hound.json("fuzz", *arguments, *flags, status=status)


@needs("jax")
def test_references_outvote_a_lazy_library_that_has_no_adapter(hound):
    names = ("cumsum", "diff", "floor", "squeeze", "flip")
    report = against_references(hound, *(f"lazyarray.{name}" for name in names), status=1)
    assert all(api["comparisons"]["independent"] > 0 for api in report["apis"])
    found = {each["api"].partition(".")[2]: each for each in report["findings"]}
    assert set(found) == {"floor", "squeeze", "flip"}
    assert "both give `want`" in found["floor"]["reason"]
    assert found["squeeze"]["title"].endswith("in its shape")
    assert (found["flip"]["kind"], found["flip"]["tier"]) == ("exception", "ordinary")
    for finding in found.values():
        assert hound.plain_python(finding["reproducer"]).returncode == 1


def test_a_difference_that_the_library_documents_is_a_contract(hound):
    follows = 'contract "lazyarray.*"\n  follows_numpy\n'
    flags = ("lazyarray.floor", "--rules", hound.write("a.rules", follows))
    (finding,) = against_references(hound, *flags, status=1, calls=100)["findings"]
    assert finding["title"].startswith("differs from")
    hound.write("a.rules", follows + "contract lazyarray.floor\n  own_meaning\n")
    # With no other oracle, nothing has then been shown.
    report = against_references(hound, *flags, "--workspace", "b", status=2, calls=100)
    assert report["gaps"]
    assert not report["findings"]


def test_where_no_call_is_valid_it_says_what_it_tried(hound):
    error = hound.run("fuzz", "lazyarray.unpack", "--calls", 50, "--learn-time", "1s", status=2)
    assert "on arrays of lazyarray" in error.stderr
    assert "--examples" in error.stderr


@needs("jax")
@pytest.mark.slow
def test_a_port_and_its_original_each_get_their_own_arrays(hound):
    flags = ("--reference", "port:original", "--oracles", "reference", "--dtypes", "float32")
    flags += ("--calls", 4, "--max-elements", 16, "--rules", hound.write("a.rules", RULES_OF_PORTS))
    report = hound.json("fuzz", "port.careless", "port.faithful", *flags, status=1)
    assert {each["api"] for each in report["findings"]} == {"port.careless"}
    assert all(api["comparisons"]["reference"] > 0 for api in report["apis"])
    assert "WRONG RESULT" in hound.plain_python(report["findings"][0]["reproducer"]).stderr


@needs("mlx")
def test_mlx_gets_references_views_derivatives_and_vmap(hound):
    oracles = ["precision", "layout", "vmap", "gradient", "independent"]
    flags = ("--calls", 300, "--max-elements", 16, "--oracles", ",".join(oracles))
    (api,) = hound.json("fuzz", "mlx.core.sum", *flags, status=CLEAN_OR_FINDINGS)["apis"]
    assert all(api["comparisons"][oracle] > 0 for oracle in oracles)


@needs("mlx")
def test_a_function_on_arrays_of_mlx_is_compiled(hound):
    hound.write("mine.py", WRONG_WHEN_TRACED)
    flags = ("--calls", 20, "--max-elements", 4, "--dtypes", "float32", "--oracles", "compile")
    (finding,) = hound.json("fuzz", "mine.op", *flags, status=1)["findings"]
    assert (finding["oracle"], finding["library"].split()[0]) == ("compile", "mlx")


@needs("keras", "jax", "tensorflow")
@pytest.mark.slow
def test_the_back_end_of_keras_that_stands_alone_is_wrong(hound):
    hound.environment["KERAS_BACKEND"] = "numpy"
    flags = ("--calls", 30, "--max-elements", 4, "--dtypes", "float32", "--oracles", "backend")
    flags += ("--import", "faulty_keras")
    (finding,) = hound.json("fuzz", "keras.ops.negative", *flags, status=1)["findings"]
    assert finding["title"].startswith("gives another result on torch than")
    assert "WRONG RESULT" in hound.plain_python(finding["reproducer"]).stderr
