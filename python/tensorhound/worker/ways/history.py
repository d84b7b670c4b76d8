"""Ways that make other calls around a call, in the same process, or that watch what it calls."""

import functools
import inspect
import sys
from typing import Any

from .arrays import elements, is_inexact, mapped, rebuilt, uniform_like


def other_values_like(x: Any) -> Any:
    """They stay in the same domain. Offsets and padded tables have to stay as they are."""
    if is_inexact(x):
        return mapped(x, lambda wide, _: wide * (0.25 + 0.5 * uniform_like(x, 7)))
    numbers = elements(x)
    must_stay = numbers == sorted(numbers) or min(numbers) < 0
    return rebuilt(x, numbers if must_stay else numbers[1:] + numbers[:1], x.shape)


def after_other_values(call: Any) -> Any:
    """The same tensors, at the same addresses, hold other values in a first call."""

    def run(*inputs: Any) -> Any:
        held = [other_values_like(x) for x in inputs]
        call(*held)
        for each, x in zip(held, inputs):
            each[...] = x
        return call(*held)

    return run


def before_other_values(call: Any) -> Any:
    def run(*inputs: Any) -> Any:
        others = [other_values_like(x) for x in inputs]
        result = call(*inputs)
        call(*others)
        return result

    return run


def after_call(call: Any, earlier: str) -> Any:
    return lambda *inputs: (eval(earlier), call(*inputs))[1]


def for_steps(call: Any, count: int) -> Any:
    """Each step finds the inputs as the one before has left them."""
    return lambda *inputs: ([call(*inputs) for _ in range(count)][-1], inputs)


def owner_and_name(dotted_name: str) -> Any:
    root, *path, name = dotted_name.split(".")
    return functools.reduce(getattr, path, sys.modules[root]), name


def has_parts_of_its_own(layer: Any, reference: Any) -> bool:
    """Such a layer may use the reference's `forward`, and yet do the work in other code."""
    replaced = {name for name in vars(type(layer)) if hasattr(reference, name)} - {"forward"}
    is_derived = type(layer).__name__ != reference.__name__
    parts = list(getattr(layer, "modules", list)())[1:]
    return (is_derived and any(not name.startswith("__") for name in replaced)) or any(
        not type(part).__module__.startswith("torch.") for part in parts
    )


def hands_inputs_to(call: Any, dotted_name: str) -> Any:
    """Whether that function gets the very inputs. A closure may share its code with the kernel."""

    def place_of(code: Any) -> Any:
        return code.co_filename.rpartition("/")[2], code.co_firstlineno, code.co_code

    def run(*inputs: Any) -> bool:
        reference, seen = getattr(*owner_and_name(dotted_name)), []
        is_class = inspect.isclass(reference)
        function = inspect.unwrap(getattr(reference, "forward", reference))
        if not inspect.isfunction(function) or (function.__closure__ and not is_class):
            return False

        def watch(frame: Any, event: str, _: Any) -> None:
            if event == "call" and place_of(frame.f_code) == place_of(function.__code__):
                given = frame.f_locals
                if not is_class or not has_parts_of_its_own(given.get("self"), reference):
                    seen.append(all(any(x is each for each in given.values()) for x in inputs))

        sys.setprofile(watch)
        try:
            call(*inputs)
        finally:
            sys.setprofile(None)
        return bool(inputs) and any(seen)

    return run
