"""Records the operators of each function that TensorFlow traces, as calls of tf.raw_ops."""

from __future__ import annotations

import contextlib
import functools
import inspect
import sys
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import func_graph
from tensorflow.python.util import tf_stack

from ...workload.journal import IS_USERS, JOURNAL, Place, place_of
from . import raw_ops
from .adapter import TensorFlowAdapter

# For an axis whose size the trace leaves open.
SOME_SIZE = 2
MOST_LISTED_INDICES = 8
_FOLDER = tf.__path__[0]
_ADAPTER = TensorFlowAdapter()


def _encode_input(tensor: Any, hint: str) -> Any:
    """A traced tensor has no values, but the axes and sizes among the constants are kept."""
    known = tf.get_static_value(tensor) if hint == raw_ops.INDEX_TENSOR else None
    if known is not None and known.ndim <= 1 and known.size <= MOST_LISTED_INDICES:
        return known.tolist()
    shape = [SOME_SIZE if size is None else size for size in tensor.shape.as_list()]
    return {"tensor": {"dtype": tensor.dtype.name, "shape": shape}}


def _encode_attribute(value: Any) -> Any:
    return _ADAPTER.encode(value.decode() if isinstance(value, bytes) else value)


def _call_of(operation: Any) -> dict[str, Any]:
    definition, inputs = operation.op_def, list(operation.inputs)
    hints = raw_ops.declared_hints(definition)
    kwargs = {}
    for each in definition.input_arg:
        count = operation.get_attr(each.number_attr) if each.number_attr else 1
        own = [_encode_input(inputs.pop(0), hints[each.name]) for _ in range(count)]
        kwargs[each.name] = own if each.number_attr else own[0]
    inferred = {name for x in definition.input_arg for name in (x.type_attr, x.number_attr)}
    for each in definition.attr:
        if each.name not in inferred:
            kwargs[each.name] = _encode_attribute(operation.get_attr(each.name))
    # Python has other names for some, such as `axis` for `reduction_indices`.
    parameters = inspect.signature(getattr(tf.raw_ops, operation.type)).parameters
    renamed = (name for name in parameters if name not in kwargs)
    kwargs = {name if name in parameters else next(renamed): kwargs[name] for name in kwargs}
    return {"api": "tf.raw_ops." + operation.type, "args": [], "kwargs": kwargs}


def _computes_on_tensors(operation: Any) -> bool:
    tensors = [*operation.inputs, *operation.outputs]
    is_plain = all(x.dtype not in (tf.resource, tf.variant) for x in tensors)
    holds_code = any("func" in each.type for each in operation.op_def.attr)
    return bool(operation.inputs) and is_plain and not (holds_code or operation.op_def.is_stateful)


def _place() -> Place:
    """AutoGraph runs a rewritten copy of the user's code, and this stack names the original."""
    places = [(frame.filename, frame.lineno) for frame in tf_stack.extract_stack()]
    own = [place for place in places if IS_USERS[place[0]]]
    return own[-1] if own else place_of(sys._getframe(1), _FOLDER)


def start() -> None:
    create = func_graph.FuncGraph._create_op_internal

    @functools.wraps(create)
    def recorded(*args: Any, **kwargs: Any) -> Any:
        operation = create(*args, **kwargs)
        with contextlib.suppress(Exception):  # such as for a tensor of unknown rank
            if _computes_on_tensors(operation):
                call, place = _call_of(operation), _place()
                if JOURNAL.wants(call["api"], place, repr(call)):
                    JOURNAL.add(call, place)
        return operation

    func_graph.FuncGraph._create_op_internal = recorded
