"""What TensorFlow's registry says of each function in tf.raw_ops."""

from __future__ import annotations

import functools
import re
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import op_def_registry

# Shapes and axes are tensors whose very values matter, and TensorFlow converts lists to them.
INDEX_TENSOR = "Tensor or int or List[int]"
_ATTRIBUTE_HINTS = {"type": "dtype", "func": "callable", "list(type)": "List[dtype]"}
# How a graph makes each kind of state that operators take a handle to.
_HANDLES = {
    "queue": "FIFOQueue(component_types=[tf.float32])",
    "barrier": "Barrier(component_types=[tf.float32], shapes=[[]])",
    "reader": "WholeFileReader()",
    "sparseaccumulator": "SparseConditionalAccumulator(dtype=tf.float32, shape=None)",
    "accumulator": "ConditionalAccumulator(dtype=tf.float32, shape=None)",
}


@functools.lru_cache(maxsize=None)
def _names() -> dict[int, str]:
    return {id(function): name for name, function in vars(tf.raw_ops).items()}


def definition_of(target: Any) -> Any:
    """None for any other function."""
    return op_def_registry.get(_names().get(id(target), ""))


def handles_of(operation: Any) -> dict[str, str]:
    """By parameter, what makes the state that it names."""
    return {
        argument.name: _HANDLES[kind.group()]
        for argument in operation.input_arg
        if argument.is_ref and argument.type == tf.string
        if (kind := re.search("|".join(_HANDLES), (argument.name + operation.name).lower()))
    }


def callee_of(operation: Any) -> str:
    if not any(each.is_ref for each in (*operation.input_arg, *operation.output_arg)):
        return ""
    handles = handles_of(operation)
    variables = [x.name for x in operation.input_arg if x.is_ref and x.name not in handles]
    makers = [f"{name}=lambda: tf.raw_ops.{maker}" for name, maker in handles.items()]
    return "in_graph({})".format(", ".join(["{name}", *(f'"{x}"' for x in variables), *makers]))


def declared_hints(operation: Any) -> dict[str, str]:
    hints = {}
    allowed_types = {}
    for attribute in operation.attr:
        allowed = attribute.allowed_values.list
        allowed_types[attribute.name] = allowed.type
        hint = _ATTRIBUTE_HINTS.get(
            attribute.type, attribute.type.replace("(", "[").replace(")", "]")
        )
        hints[attribute.name] = f"Literal{[s.decode() for s in allowed.s]}" if allowed.s else hint
    for argument in operation.input_arg:
        types = allowed_types.get(argument.type_attr, [argument.type])
        if argument.number_attr or argument.type_list_attr:
            hints[argument.name] = "List[Tensor]"
        elif types and all(each and tf.as_dtype(each).is_integer for each in types):
            hints[argument.name] = INDEX_TENSOR
        else:
            hints[argument.name] = "Tensor"
    return hints
