"""Gives a layer and its reference the same weights, and other ones than they start with."""

import functools
import math
from typing import Any

import torch

from ...ways.history import owner_and_name
from ...ways.values import to_grid
from .kernel_ways import with_layer
from .ways import is_real, is_tensor, uniform_like


def real_tensors_of(layer: Any) -> Any:
    """Its weights come first."""
    found = {**dict(layer.named_parameters()), **dict(layer.named_buffers())}
    for path, part in layer.named_modules():
        found.update({f"{path}.{k}".lstrip("."): x for k, x in vars(part).items() if is_tensor(x)})
    return {name: x for name, x in found.items() if is_real(x)}


def is_equal(x: Any, y: Any) -> Any:
    return x.shape == y.shape and torch.equal(x, y.to(x))


def is_turned(x: Any, y: Any) -> Any:
    return y.dim() == 2 and not is_equal(x, y) and is_equal(x, y.t())


def partners_in(layer: Any, reference: Any, mapping: str) -> Any:
    """For each weight of the reference that may change: the layer's own, whether that is turned,
    and all those that it cannot be told from.

    Both were built from one seed, so a weight that was drawn alike starts with the same values.
    """
    own, theirs = real_tensors_of(layer), real_tensors_of(reference)
    weights = {name: y for name, y in reference.named_parameters() if name in theirs}
    given = [tuple(pair.split("=")) for pair in mapping.split(",") if pair]
    for name, their_name in given:
        assert name in own, f"the layer has no weight {name}"
        assert their_name in weights, f"the reference has no weight {their_name}"

    pairs: Any = {}

    def pair_where(fits: Any) -> None:
        for their_name, y in weights.items():
            name = next((name for name, x in own.items() if fits(name, their_name, x, y)), None)
            if name is not None and their_name not in pairs:
                x = own.pop(name)
                pairs[their_name] = name, x.shape != y.shape or is_turned(x, y)

    pair_where(lambda name, their_name, x, y: (name, their_name) in given)
    # What is no weight on either side, such as a running mean, stays as it is.
    for name in [name for name in own if name in theirs and name not in weights]:
        del own[name]
    pair_where(lambda name, their_name, x, y: name == their_name and is_equal(x, y))
    nameless = [name for name in weights if name not in pairs]
    pair_where(lambda name, their_name, x, y: is_equal(x, y) or is_turned(x, y))
    pair_where(lambda name, their_name, x, y: name == their_name and x.shape == y.shape)
    left = [y.shape for name, y in weights.items() if name not in pairs]
    if sorted(left) == sorted(x.shape for x in own.values() if x.requires_grad):
        pair_where(lambda name, their_name, x, y: x.requires_grad and x.shape == y.shape)
    # What is left in the layer may be made from the reference's other weights.
    buffers = [y for name, y in theirs.items() if name not in weights]
    is_complete = all(any(is_equal(x, y) for y in buffers) for x in own.values())
    partners = {}
    for name in (name for name in weights if is_complete or name in pairs):
        rivals = [other for other in nameless if is_equal(weights[other], weights[name])]
        partners[name] = (*pairs.get(name, (None, False)), rivals if name in rivals else [name])
    return partners


def drawn_like(weight: Any, seed: int) -> Any:
    """At the scale that it starts with, and of numbers that every dtype holds."""
    largest = float(weight.abs().max()) if weight.numel() else 0
    is_constant = not largest or bool((weight == weight.flatten()[0]).all())
    drawn = (uniform_like(weight, seed) * 32 - (12 if is_constant else 16)).round() / 16
    return drawn * 2.0 ** round(math.log2(largest)) if 0 < largest < math.inf else drawn


def seeded(kind: Any, arguments: Any, options: Any) -> Any:
    torch.default_generator.manual_seed(0)
    return kind(*arguments, **options)


def new_weights(layer: Any, reference: Any, mapping: str) -> Any:
    """Each has its name and its values on either side, and whether its gradient is compared."""
    own, theirs, weights = real_tensors_of(layer), real_tensors_of(reference), []
    pairs = partners_in(layer, reference, mapping)
    for their_name, (name, turns, rivals) in pairs.items():
        drawn = drawn_like(theirs[their_name].detach(), list(theirs).index(rivals[0]))
        trains = name and own[name].requires_grad and theirs[their_name].requires_grad
        sides = (name, drawn.t() if turns else drawn), (their_name, drawn)
        weights.append((sides, trains and not turns and len(rivals) == 1))
    return weights


@functools.lru_cache(maxsize=1)
def recent_weights() -> Any:
    return {}


def paired_layer(kind: Any, kinds: Any, mapping: str, arguments: Any, options: Any) -> Any:
    """Of this kind, which is one of the two."""
    if not all(issubclass(each, torch.nn.Module) for each in kinds):
        return kind(*arguments, **options)
    key, known = (*kinds, mapping, repr([arguments, options])), recent_weights()
    if key not in known or "tensor(" in key[-1]:  # the text of a tensor leaves much out
        known.clear()
        layer, reference = (seeded(each, arguments, options) for each in kinds)
        known[key] = new_weights(layer, reference, mapping)
    layer = seeded(kind, arguments, options)
    tensors, layer.drawn_weights, layer.paired_weights = real_tensors_of(layer), [], []
    for sides, is_compared in known[key]:
        name, drawn = sides[kinds.index(kind)]
        if name is not None:
            tensors[name].data.copy_(drawn)
            layer.drawn_weights.append(name)
        layer.paired_weights += [tensors[name]] if is_compared else []
    return layer


def with_paired_weights(call: Any, api: str, reference: str, mapping: str) -> Any:
    """However often it is called, it builds one layer. A stand-in for the class sees to that."""
    layers: Any = []

    def run(*inputs: Any) -> Any:
        places = [owner_and_name(name) for name in (api, reference)]
        classes = {place: getattr(*place) for place in places if isinstance(getattr(*place), type)}
        kinds = [classes.get(place, classes[places[0]]) for place in places]

        def put_back() -> None:
            for place, kind in classes.items():
                setattr(*place, kind)  # type: ignore[call-arg]

        def build(stand_in: Any, /, *arguments: Any, **options: Any) -> Any:
            put_back()
            layers[:] = layers or [paired_layer(stand_in.kind, kinds, mapping, arguments, options)]
            return layers[0]

        for place, kind in classes.items():
            setattr(*place, type("StandIn", (), {"__new__": build, "kind": kind}))  # type: ignore[call-arg]
        try:
            return call(*inputs)
        finally:
            put_back()

    return run


def with_weights_on_grid(call: Any, seed: int, share: float, share_of_largest: float) -> Any:
    def round_weights(layer: Any) -> None:
        for index, weight in enumerate(layer.parameters()):
            weight.data = to_grid(weight.data, -64 * seed - index, share, share_of_largest)

    return with_layer(call, round_weights)


def in_eval_after_a_step(call: Any) -> Any:
    def run(*inputs: Any) -> Any:
        layers: Any = []
        with_layer(call, layers.append)(*[x.clone() for x in inputs])
        layers[0].eval()
        return call(*inputs)

    return run


def after_other_weights(call: Any) -> Any:
    """They are twice as large in a first call, as if an optimiser had moved them since."""

    def run(*inputs: Any) -> Any:
        layers: Any = []

        def scale(layer: Any, factor: float) -> None:
            layers.append(layer)
            with torch.no_grad():
                for name in layer.drawn_weights:
                    real_tensors_of(layer)[name].mul_(factor)

        with_layer(call, lambda layer: scale(layer, 2))(*[x.clone() for x in inputs])
        scale(layers[0], 0.5)
        return call(*inputs)

    return run
