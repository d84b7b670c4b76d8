"""Ways for a user's own kernels, custom operators and layers."""

import mmap
from typing import Any

import torch

from ...ways.common import leaves
from .ways import is_real, is_tensor, tracked


def with_layer(call: Any, visit: Any) -> Any:
    """Hands `visit` the outermost layer, just before that is called."""

    def run(*inputs: Any) -> Any:
        def meet(layer: Any, _: Any) -> None:
            hook.remove()
            visit(layer)

        hook = torch.nn.modules.module.register_module_forward_pre_hook(meet)
        try:
            return call(*inputs)
        finally:
            hook.remove()

    return run


def writes_outside_its_tensors(call: Any) -> Any:
    """Whether it changes the bytes that are put around each tensor which it asks for."""
    margin, filler, blocks = 4096, 0xA5, []
    kinds = ("empty", "zeros", "ones", "full")
    factories = {form.format(kind) for kind in kinds for form in ("{}", "{}_like", "new_{}")}

    class Margins(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(self, f: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            y = f(*args, **(kwargs or {}))
            is_new = getattr(f, "__name__", "") in factories and "out" not in (kwargs or {})
            if not is_new or y.requires_grad or y.layout != torch.strided or y.is_meta:
                return y
            size = y.untyped_storage().nbytes()
            blocks.append(y.new_full([size + 2 * margin], filler, dtype=torch.uint8))
            inner = blocks[-1].untyped_storage()[margin : margin + size]
            return y.new_empty(0).set_(inner, 0, y.shape, y.stride()).copy_(y) if size else y

    def run(*inputs: Any) -> Any:
        blocks.clear()
        with Margins():
            call(*inputs)
        return any((x[:margin] != filler).any() or (x[-margin:] != filler).any() for x in blocks)

    return run


def with_requires_grad(call: Any) -> Any:
    """On copies, since a leaf may not be written to."""
    return lambda *inputs: call(*[x.clone() for x in tracked(inputs)])


def incoming_gradient(y: Any, layout: str) -> Any:
    if layout == "expanded":  # as after sum()
        # A kernel that reads on then meets the same other numbers in each run.
        return torch.cat([y.new_ones(1), y.new_full([y.numel()], 3)])[0].expand(y.shape)
    odd = ((3 * torch.arange(y.numel()) + 3) % 7 * 2 - 5).to(y)
    if layout == "transposed":
        return odd.reshape(y.shape[::-1]).permute(tuple(range(y.dim()))[::-1])
    return odd.reshape(y.shape)


def backward(call: Any, wanted: str, layout: str) -> Any:
    """The gradients of "all" real inputs, the "first" or "last" alone, or the "weights"."""

    def run(*inputs: Any) -> Any:
        xs, layers = [x.detach() for x in inputs], []  # type: ignore[var-annotated]
        reals = [x for x in xs if is_real(x)]
        sources = {"first": reals[:1], "last": reals[-1:]}.get(wanted, reals)
        for x in sources:
            x.requires_grad_()
        results = leaves(with_layer(call, layers.append)(*[x.clone() for x in xs]))
        if wanted == "weights":
            weights = [weight for weight in layers[0].parameters() if weight.requires_grad]
            paired = getattr(layers[0], "paired_weights", None)
            sources = sorted(weights, key=lambda weight: weight.shape) if paired is None else paired
        ys = [y for y in results if is_tensor(y) and y.requires_grad]
        if not ys or not sources:
            raise NotImplementedError("there is no gradient")
        incoming = [incoming_gradient(y, layout) for y in ys]
        gradients = torch.autograd.grad(ys, sources, incoming, allow_unused=True)
        return [torch.zeros_like(x) if g is None else g for x, g in zip(sources, gradients)]

    return run


def if_it_has_a_backward(call: Any) -> Any:
    """Its author's own, and not only those of the library's operators."""

    def run(*inputs: Any) -> Any:
        results = call(*inputs)
        nodes, seen = [y.grad_fn for y in leaves(results) if is_tensor(y)], {None}
        for node in nodes:
            if isinstance(node, torch.autograd.function.BackwardCFunction):
                return results
            nodes += [] if node in seen else [each for each, _ in node.next_functions]
            seen.add(node)
        raise NotImplementedError("it has no backward pass of its own")

    return run


def extremes_over_runs(call: Any, count: int) -> Any:
    def run(*inputs: Any) -> Any:
        runs = [leaves(call(*[x.clone() for x in inputs])) for _ in range(count)]
        stacks = [torch.stack(ys) for ys in zip(*runs) if is_tensor(ys[0])]
        return [ys.amin(0) for ys in stacks] + [ys.amax(0) for ys in stacks]

    return run


def shares_of_draws(call: Any, count: int) -> Any:
    """For the first 32 elements of the results, how often each falls into each of some classes."""

    def run(*inputs: Any) -> Any:
        def draw() -> Any:
            ys = [y for y in leaves(call(*[x.clone() for x in inputs])) if is_tensor(y)]
            return torch.cat([y.detach().flatten()[:32].double() for y in ys])[:32]

        with torch.random.fork_rng():
            torch.manual_seed(0)
            draws = torch.stack([draw() for _ in range(count)]).cpu()[..., None]
        sizes = 2 ** (torch.arange(-16, 17) / 2)
        below = draws <= torch.cat([-sizes, torch.zeros(1), sizes])
        digits = [(draws // 8**place) % 8 == torch.arange(8) for place in range(3)]
        return torch.cat([below, *digits], -1).double().mean(0)

    return run


def with_rows_far_apart(call: Any, bits: int) -> Any:
    """The first input's last row starts over 2^bits elements after its first."""

    def run(x: Any, *rest: Any) -> Any:
        step = (2**bits // (len(x) - 1) + x[0].numel()) // 128 * 128 + 128
        count = step * len(x)
        if x.device.type == "cpu":  # only the pages that are touched take memory
            flags = mmap.MAP_SHARED | 0x4000  # MAP_NORESERVE
            flat = torch.frombuffer(mmap.mmap(-1, count * x.element_size(), flags), dtype=x.dtype)
        else:
            flat = x.new_empty(count)
        return call(flat.as_strided(x.shape, (step, *x.stride()[1:])).copy_(x), *rest)

    return run


def with_rows_repeated(call: Any, bits: int) -> Any:
    """Until the first input has over 2^bits elements. Gives the last rows of each result."""

    def run(*inputs: Any) -> Any:
        rows, times = len(inputs[0]), 2**bits // inputs[0].numel() + 2
        ones = [1] * 8
        long = [
            x.repeat(times, *ones[: x.dim() - 1]) if x.shape[:1] == (rows,) else x for x in inputs
        ]
        return [y[-rows:].clone() for y in leaves(call(*long))]

    return run


def by_opcheck(arguments: Any, operator: str, test: str) -> Any:
    return lambda *inputs: torch.library.opcheck(
        eval(operator), *arguments(*inputs), test_utils=test
    )
