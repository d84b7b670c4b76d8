"""The basics and the ways for PyTorch."""

import functools
import shutil
from typing import Any

import torch

from ...ways.common import fenced_memory, leaves, with_others_fixed
from ...ways.sampling import sampled_parts
from .compiling_ways import compiled_for_sure


def load_assertions() -> None:
    """The first one imports 500 modules, which would take longer than the rest of each script."""
    torch.testing.assert_close(0, 0)


def is_tensor(value: Any) -> bool:
    return isinstance(value, torch.Tensor)


def is_real(x: Any) -> Any:
    return x.is_floating_point()


def is_inexact(x: Any) -> Any:
    return x.is_floating_point() or x.is_complex()


def elements(x: Any) -> Any:
    return x.reshape(-1).tolist()


def rebuilt(x: Any, numbers: Any, shape: Any) -> Any:
    return torch.tensor(numbers, dtype=x.dtype).reshape(shape).to(x.device)


def tensor_of(array: Any) -> Any:
    return torch.from_numpy(array)


def array_of(x: Any) -> Any:
    return x.detach().cpu().clone().numpy()


def as_dtype(x: Any, bits: int) -> Any:
    if x.is_complex():
        return x.to(torch.complex128 if bits == 64 else torch.complex64)
    return x.double() if bits == 64 else x.float()


def uniform_like(x: Any, seed: int) -> Any:
    generator = torch.Generator().manual_seed(seed)
    return torch.rand(x.shape, dtype=torch.double, generator=generator).to(x.device)


def mapped(x: Any, change: Any) -> Any:
    return change(as_dtype(x.detach(), 64), torch).to(x.dtype)


def describe_tensor(x: Any) -> Any:
    dtype, shape = str(x.dtype)[6:], list(x.shape)
    is_fake = x.device.type == "meta" or hasattr(x, "fake_mode")
    if is_fake or x.layout != torch.strided:
        return dtype, shape, None
    x = (x.dequantize() if x.is_quantized else x).detach().cpu().reshape(-1)
    x = x if len(x) <= 2**18 else torch.cat(sampled_parts(x))
    if dtype.endswith("int64"):
        return dtype, shape, x.tolist()
    x = torch.view_as_real(x.to(torch.cdouble, copy=True)) if x.is_complex() else x.double()
    return dtype, shape, x.reshape(-1).tolist()


def built(construct: Any, *inputs: Any) -> Any:
    """A module that has the same weights every time, in its first input's dtype and place."""
    state = torch.get_rng_state()
    torch.default_generator.manual_seed(0)
    module = construct()
    torch.set_rng_state(state)
    if not isinstance(module, torch.nn.Module) or not inputs:
        return module
    return module.to(inputs[0].device, inputs[0].dtype if is_inexact(inputs[0]) else None)


def on_contiguous(call: Any) -> Any:
    return lambda *inputs: call(*[x.clone(memory_format=torch.contiguous_format) for x in inputs])


def on_lazy_views(call: Any) -> Any:
    """The same values, as views that PyTorch has yet to conjugate or negate."""

    def lazy(x: Any) -> Any:
        if x.is_complex():
            return x.conj_physical().conj()
        return torch._neg_view(-x) if is_real(x) else x

    return lambda *inputs: call(*map(lazy, inputs))


def batch_with(x: Any, axis: int) -> Any:
    """Halves keep an index in range, a sequence sorted and a matrix definite."""
    return torch.stack([(x / 2).to(x.dtype), x], axis)


def vectorized(call: Any) -> Any:
    """The call as the second member of a batch of two."""

    def run(*inputs: Any) -> Any:
        results = torch.vmap(call)(*[batch_with(x, 0) for x in inputs])
        return [y[1] for y in leaves(results)]

    return run


def vectorized_over(call: Any, which: int) -> Any:
    """Only this input has a batch, along its last axis."""

    def run(*inputs: Any) -> Any:
        of_one = with_others_fixed(call, inputs, which)
        return [y[1] for y in leaves(torch.vmap(of_one, -1)(batch_with(inputs[which], -1)))]

    return run


def draws_random_numbers(call: Any) -> Any:
    def run(*inputs: Any) -> Any:
        with torch.random.fork_rng([]):
            before = torch.default_generator.manual_seed(2**40).get_state()
            call(*inputs)
            return not torch.equal(before, torch.get_rng_state())

    return run


def with_portable_kernels(call: Any) -> Any:
    def run(*inputs: Any) -> Any:
        with torch.backends.mkldnn.flags(enabled=False):
            return call(*inputs)

    return run


def with_float64_by_default(call: Any) -> Any:
    def run(*inputs: Any) -> Any:
        usual = torch.get_default_dtype()
        torch.set_default_dtype(torch.float64)
        try:
            return call(*inputs)
        finally:
            torch.set_default_dtype(usual)

    return run


def with_threads(call: Any, count: int) -> Any:
    def run(*inputs: Any) -> Any:
        before = torch.get_num_threads()
        torch.set_num_threads(count)
        try:
            return call(*inputs)
        finally:
            torch.set_num_threads(before)

    return run


def with_noisy_operators(call: Any, seed: int, epsilon: float) -> Any:
    """Each operator on the way is off by up to this share, as if it ran in a narrower dtype."""

    def run(*inputs: Any) -> Any:
        from torch.utils._python_dispatch import TorchDispatchMode

        seeds = iter(range(1000 * seed, 2**31))

        class Shaking(TorchDispatchMode):  # type: ignore[misc]
            def __torch_dispatch__(
                self, operator: Any, _: Any, args: Any = (), kwargs: Any = None
            ) -> Any:
                result = operator(*args, **(kwargs or {}))
                for y in leaves(result) if not operator.is_view else ():
                    # What that dtype can hold, such as a copy of an input, stays as it is.
                    if is_tensor(y) and is_real(y) and y.layout == torch.strided:
                        noise = epsilon * (uniform_like(y, next(seeds)) - 0.5)
                        is_exact = (2 * y.frexp()[0] / epsilon).frac() == 0
                        y.copy_(y + torch.where(is_exact | ~y.isfinite(), 0, y * noise))
                return result

        with Shaking():
            return call(*inputs)

    return run


def by_rules(call: Any, rules: Any) -> Any:
    """Each operator that has a rule runs as that Python code."""

    def run(*inputs: Any) -> Any:
        from torch.utils._python_dispatch import TorchDispatchMode

        decomposed_operators = []

        class Decomposing(TorchDispatchMode):  # type: ignore[misc]
            def __torch_dispatch__(
                self, operator: Any, _: Any, args: Any = (), kwargs: Any = None
            ) -> Any:
                rule = rules.get(operator)
                # A mode runs below the keys that resolve lazily conjugated and negated views.
                allow, keys = torch._C._SetExcludeDispatchKeyGuard, torch._C.DispatchKey
                with allow(keys.Conjugate, False), allow(keys.Negative, False):
                    y = rule(*args, **(kwargs or {})) if rule else NotImplemented
                    if y is NotImplemented:
                        return operator(*args, **(kwargs or {}))
                decomposed_operators.append(operator)
                return y

        with Decomposing():
            result = call(*inputs)
        assert decomposed_operators
        return result

    return run


def operators_used(call: Any) -> Any:
    """Those that compute, in one text. Then each, and the ones that their kernels call in turn."""

    def run(*inputs: Any) -> Any:
        from torch.utils._python_dispatch import TorchDispatchMode

        names = set()

        class Listing(TorchDispatchMode):  # type: ignore[misc]
            def __torch_dispatch__(
                self, operator: Any, _: Any, args: Any = (), kwargs: Any = None
            ) -> Any:
                is_random = torch.Tag.nondeterministic_seeded in operator.tags
                if any(map(is_tensor, leaves(args))) and not operator.is_view and not is_random:
                    names.add(operator._schema.name.rstrip("_"))
                return operator(*args, **(kwargs or {}))

        with torch.autograd.profiler.profile() as profile, Listing():
            call(*inputs)
        moves = ("clone", "copy", "fill", "zero", "_like", "_view", "new_empty", "scalar_dense")
        outer = sorted(name for name in names if not name.endswith(moves))
        # One that many kernels call says nothing of which kernel this is.
        common = ("add", "div", "mul", "sub", "sum", "to", "item", "select", "squeeze", "expand")
        plumbing = (*moves, "empty", "strided", "resize", "conj", "neg", "view", "reshape")
        called = [event.name.rstrip("_") for event in profile.function_events]
        inner = [name for name in called if name.startswith("aten::") and name[6:] not in common]
        inner = [name for name in inner if not name.endswith(plumbing)]
        return [" ".join(outer), *list(dict.fromkeys(outer + inner))[:15]]

    return run


def by_decompositions(call: Any) -> Any:
    from torch._decomp import decomposition_table

    return by_rules(call, decomposition_table)


@functools.lru_cache(maxsize=1)
def backward_rules() -> Any:
    """A forward rule may save other things for the backward pass than its kernel does."""
    from torch._decomp import decomposition_table

    return {op: rule for op, rule in decomposition_table.items() if "backward" in str(op)}


def by_backward_decompositions(call: Any) -> Any:
    return by_rules(call, backward_rules())


@functools.lru_cache(maxsize=1)
def rules_that_only_inductor_has() -> Any:
    from torch._decomp import decomposition_table
    from torch._inductor.decomposition import select_decomp_table

    rules = select_decomp_table().items()
    return {op: f for op, f in rules if f is not decomposition_table.get(op)}


def by_compilers_decompositions(call: Any) -> Any:
    return by_rules(call, rules_that_only_inductor_has())


def on_fake_tensors(call: Any) -> Any:
    """Runs meta and fake kernels, which give shapes and dtypes without computing."""

    def run(*inputs: Any) -> Any:
        with torch._subclasses.FakeTensorMode(allow_fallback_kernels=False) as mode:
            return call(*map(mode.from_tensor, inputs))

    return run


def into(call: Any, layout: str) -> Any:
    def blank(y: Any) -> Any:
        if layout == "transposed":
            return y.new_full(y.shape[::-1], 7).permute(tuple(range(y.dim()))[::-1])
        return y.new_full((*y.shape, 2 if layout == "strided" else 1), 7)[..., 0]

    def run(*inputs: Any) -> Any:
        outs = tuple(map(blank, leaves(on_contiguous(call)(*inputs))))
        call(*inputs, out=outs[0] if len(outs) == 1 else outs)
        return outs

    return run


def into_dtype(call: Any, dtype: str) -> Any:
    def run(*inputs: Any) -> Any:
        y = on_contiguous(call)(*inputs)
        assert is_real(y)
        return call(*inputs, out=y.new_full(y.shape, 7, dtype=getattr(torch, dtype)))

    return run


def into_input(call: Any, which: int) -> Any:
    def run(*inputs: Any) -> Any:
        y = on_contiguous(call)(*inputs)
        assert (y.shape, y.dtype) == (inputs[which].shape, inputs[which].dtype)
        call(*inputs, out=inputs[which])
        return inputs[which]

    return run


def shares_memory(call: Any) -> Any:
    """Whether a result lies in an input's storage."""

    def run(*inputs: Any) -> bool:
        results = [y for y in leaves(call(*inputs)) if is_tensor(y) and y.numel()]
        results = [y for y in results if y.layout == torch.strided]
        return any(torch._C._is_alias_of(x, y) for x in inputs for y in results)

    return run


def fenced(call: Any, side: str, slack: int) -> Any:
    def place(x: Any) -> Any:
        assert x.device.type == "cpu"
        memory = fenced_memory(x.numel() * x.element_size(), side, slack)
        return torch.frombuffer(memory, dtype=x.dtype).view(x.shape).copy_(x)

    return lambda *inputs: call(*[place(x) if x.numel() else x for x in inputs])


def tracked(inputs: Any) -> Any:
    return [x if x.requires_grad else x.detach().requires_grad_(is_real(x)) for x in inputs]


def loss(call: Any, variety: int) -> Any:
    """A weighted sum of the results that have a gradient."""

    def weighted(y: Any) -> Any:
        y = torch.view_as_real(y.clone()) if y.is_complex() else y
        period = [(variety * 3 * i + 3) % 7 * 2 - 5 for i in range(7)]  # every dtype holds these
        weights = torch.tensor(period, dtype=y.dtype, device=y.device).expand(y.numel() // 7 + 1, 7)
        return (y.reshape(-1) * weights.reshape(-1)[: y.numel()]).sum()

    def run(*inputs: Any) -> Any:
        return sum(weighted(y) for y in leaves(call(*inputs)) if is_tensor(y) and y.requires_grad)

    return run


def gradient(loss: Any) -> Any:
    def run(*inputs: Any) -> Any:
        xs = tracked(inputs)
        reals = [x for x in xs if is_real(x)]
        is_nested = any(x.requires_grad for x in inputs)
        total = loss(*xs)
        assert is_tensor(total), "no result has a gradient"
        return torch.autograd.grad(total, reals, create_graph=is_nested, allow_unused=True)

    return run


def functional_gradient(loss: Any) -> Any:
    """Unlike autograd's own, it can run under vmap."""
    return lambda *xs: torch.func.grad(loss, tuple(i for i, x in enumerate(xs) if is_real(x)))(*xs)


def forward_gradient(loss: Any) -> Any:
    def slope(xs: Any, which: int, unit: Any) -> float:
        forward = torch.autograd.forward_ad
        with forward.dual_level():
            xs[which] = forward.make_dual(xs[which], unit.view(xs[which].shape))
            total = loss(*xs)
            tangent = forward.unpack_dual(total).tangent if is_tensor(total) else None
            assert tangent is not None, "no result has a gradient"
            return float(tangent)

    def slopes(inputs: Any, which: int) -> Any:
        units = torch.eye(inputs[which].numel()).to(inputs[which])
        numbers = [slope(tracked(inputs), which, unit) for unit in units]
        return rebuilt(inputs[which], numbers, inputs[which].shape)

    return lambda *inputs: [slopes(inputs, which) for which, x in enumerate(inputs) if is_real(x)]


@functools.lru_cache(maxsize=1)
def compiled(call: Any) -> Any:
    torch._dynamo.reset()
    options = {"compile_threads": 1}  # these only save time
    caches = {"fx_graph_cache", "cpp_cache_precompile_headers" if __name__ == "__main__" else ""}
    options.update(dict.fromkeys(caches.intersection(torch._inductor.list_options()), False))
    return compiled_for_sure(call, dynamic=False, options=options)


@functools.lru_cache(maxsize=1)
def with_compiled_layer(call: Any) -> Any:
    """The call builds its module as usual, and then gets that module compiled."""
    forward = compiled(lambda layer, /, *args, **kwargs: layer(*args, **kwargs))
    scope = {**call.__globals__, "built": lambda *how: functools.partial(forward, built(*how))}
    return type(call)(call.__code__, scope)


def without_kernels(call: Any) -> Any:
    """Inductor without its C++ compiler: the results have their types, but not their values."""

    def run(*inputs: Any) -> Any:
        import torch._inductor.async_compile

        builder = torch._inductor.async_compile.AsyncCompile
        build, builder.cpp_pybinding = builder.cpp_pybinding, lambda *_, **__: lambda *_: None
        try:
            return call(*inputs)
        finally:
            builder.cpp_pybinding = build
            torch._dynamo.reset()
            torch._inductor.codecache.PyCodeCache.cache_clear()

    return run


def lowered(call: Any) -> Any:
    return without_kernels(lambda *inputs: compiled.__wrapped__(call)(*inputs))


@functools.lru_cache(maxsize=1)
def decomposed(call: Any) -> Any:
    """Inductor's decompositions, without its code generation."""
    torch._dynamo.reset()
    return compiled_for_sure(call, dynamic=False, backend="aot_eager_decomp_partition")


@functools.lru_cache(maxsize=1)
def error_of_compiling() -> Any:
    try:
        lowered(lambda x: x + x)(torch.ones(2))
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    names = leaves(torch._inductor.config.cpp.cxx)
    return None if any(map(shutil.which, filter(None, names))) else "there is no C++ compiler"


def proof_of_compiler(call: Any) -> Any:
    """Raises unless Inductor can generate code and has something to build it with."""

    def run(*inputs: Any) -> Any:
        if error_of_compiling():
            raise RuntimeError(error_of_compiling())

    return run
