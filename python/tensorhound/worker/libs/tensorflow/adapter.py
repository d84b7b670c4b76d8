"""TensorFlow 2, in eager mode."""

from __future__ import annotations

import contextlib
import os
import re
from typing import Any

import numpy as np
import tensorflow as tf

from ... import names
from ...parameters import Overload, parameters_of
from ...recipes import recipe, recipe_of_strings
from ...ways import shared_ways, ways_beside
from ..base import Adapter, Stored, View
from ..numpy.adapter import NUMPY_DTYPES, array_from_memory, encode_numpy, stored_array
from . import raw_ops

_DTYPES = [*NUMPY_DTYPES, "bfloat16", "qint8", "quint8", "qint32"]
_WRAPPING = re.compile(
    r"^\{\{function_node \S+\}\} | \[Op:\w+\]( name: )?"
    r"|^Graph execution error:(.*?\nNode: \S+)?\s+"
    r"|\s+\[\[\{\{node .*| for '\{\{node .*?\)'(?= with)",
    re.DOTALL,
)
# These mean the same throughout, and the prose about them seldom names a type.
_HINTS_BY_NAME = {
    **dict.fromkeys(("axis", "axes", "perm", "shape"), "Optional " + raw_ops.INDEX_TENSOR),
    **dict.fromkeys(("dtype", "out_type", "output_type"), "Optional dtype"),
}
_NO_LIST_ITEMS = (list, tuple, complex, str, bytes)
_FLAT = "tf.reshape({tensor}, [-1])"
_FORMS = {
    "text": "tf.reshape(tf.constant({structure}, tf.string), {shape})",
    "variable": "tf.Variable({tensor})",
    "resource": "tf.Variable({tensor}).handle",
    "dataset": "tf.data.Dataset.from_tensor_slices({tensor})",
    "linear_operator": "tf.linalg.LinearOperatorFullMatrix({tensor})",
    "ragged": "tf.RaggedTensor.from_tensor({tensor}, {structure})",
    "broken_ragged": f"tf.RaggedTensor.from_row_splits({_FLAT}, "
    "tf.constant({structure}, tf.int64), validate=False)",
    "broken_sparse": f"tf.SparseTensor([{{structure}}], {_FLAT}[:1], {{shape}})",
}
# Pure, and of no, one and two arguments.
_FUNCTIONS = ("no_op", "identity", "square", "reduce_sum", "add", "multiply")


class TensorFlowAdapter(Adapter):
    from_numpy = "tf.constant(array)"
    way_files = (
        *shared_ways("common", "arrays", "array_programs", "programs", "slopes"),
        *ways_beside(__file__, "ways", "dense_ways", "program_ways"),
    )

    def facts(self) -> dict[str, Any]:
        return {
            "name": "tensorflow",
            "version": tf.__version__,
            "dtypes": _DTYPES,
            "dialect": {
                "import_line": "import numpy\nimport tensorflow as tf",
                "dtype": "tf.{name}",
                # From a list, TensorFlow would flush bfloat16's subnormals to zero.
                "literal": "tf.constant(numpy.array({elements}, {dtype}.as_numpy_dtype))",
                "ordinary_literal": "tf.constant({elements}, {dtype})",
                # TensorFlow's own fill wraps sizes round at 32 bits.
                "constant": "tf.constant(numpy.full({shape}, {element}), {dtype})",
                "tiled": "tf.constant(numpy.resize({tensor}.numpy(), {shape}))",
                "empty": "tf.zeros({shape}, {dtype})",
                "quantized": "tf.bitcast({tensor}, {dtype})",
                "sparse_coo": "tf.sparse.from_dense({tensor})",
                "forms": _FORMS,
            },
            "assert_markers": [],
            "memory_markers": ["OOM when allocating", "Out of memory while trying to allocate"],
            "plumbing": [
                "absl::",
                "tsl::",
                "Eigen::",
                "dnnl",
                "tensorflow::internal::",
                "tensorflow::Tensor::",
                "tensorflow::TensorShape",
                "tensorflow::OpKernelContext::",
            ],
            "over_readers": ["dnnl"],
            "plain_cpu": "TF_ENABLE_ONEDNN_OPTS=0",
            "compile_seconds": 0.1,
            "converts_to_tensors": True,
            "prefers_devices": True,
            "constants": {"callable": ["tf." + name for name in _FUNCTIONS]},
        }

    def dtype(self, name: str) -> Any:
        return getattr(tf, name)

    def tensor(self, dtype: str, shape: list[int], address: int, size: int, view: View) -> Any:
        if isinstance(view, str):
            return tf.sparse.from_dense(self.tensor(dtype, shape, address, size, None))
        if dtype[0] == "q":
            return tf.bitcast(self.tensor(dtype[1:], shape, address, size, view), self.dtype(dtype))
        if size == 0:  # it then has no buffer, like the result of an operator
            return tf.zeros(shape, self.dtype(dtype))
        stored_as = np.dtype(self.dtype(dtype).as_numpy_dtype)
        return tf.constant(array_from_memory(stored_as, shape, address, size, view))

    def encode_own(self, value: Any) -> Any:
        if isinstance(value, tf.DType):
            return {"dtype": value.name}
        if isinstance(value, tf.TensorShape):
            return value.as_list()
        if isinstance(value, tf.SparseTensor) and value.dtype != tf.string:
            dense = tf.scatter_nd(value.indices, value.values, value.dense_shape)
            return recipe(dense.numpy(), value.dtype.name, "sparse_coo")
        if isinstance(value, tf.RaggedTensor) and value.dtype != tf.string:
            return recipe(value.to_tensor().numpy(), value.dtype.name, form="ragged")
        is_nested = isinstance(value, list) and value and isinstance(value[0], _NO_LIST_ITEMS)
        if is_nested or isinstance(value, bytes) or (isinstance(value, list) and len(value) > 8):
            with contextlib.suppress(ValueError, TypeError):
                value = tf.convert_to_tensor(value)
        if not isinstance(value, (tf.Tensor, tf.Variable)):
            return encode_numpy(value)
        if hasattr(value, "numpy") and value.dtype == tf.string:
            return recipe_of_strings(np.asarray(value.numpy(), object))
        if not hasattr(value, "numpy") or value.dtype.name not in _DTYPES:
            return {}
        stored = tf.bitcast(value, value.dtype.name[1:]) if value.dtype.is_quantized else value
        form = "variable" if isinstance(value, tf.Variable) else "plain"
        return recipe(np.asarray(stored), value.dtype.name, form=form)

    def stored(self, value: Any) -> Stored | None:
        is_dense = isinstance(value, tf.Tensor) and value.dtype.is_numpy_compatible
        return stored_array(np.asarray(value)) if is_dense else None

    def set_up_worker(self) -> None:
        # Read when a child runs its first operator.
        os.environ.update(TF_NUM_INTRAOP_THREADS="1", TF_NUM_INTEROP_THREADS="1")
        # Its own allocator waits 10 s before it says that there is no memory.
        os.environ["TF_ONEDNN_USE_SYSTEM_ALLOCATOR"] = "1"
        # It rebuilds the traceback of every error, which takes longer than most calls.
        tf.debugging.disable_traceback_filtering()

    def switches(self) -> list[str]:
        settings = ("config.run_functions_eagerly(True)", "compat.v1.disable_eager_execution()")
        return ["import tensorflow; tensorflow." + each for each in settings]

    def message_of(self, error: BaseException) -> str:
        return _WRAPPING.sub("", str(error))

    def native_objects(self) -> list[str]:
        return ["+*/libtensorflow_cc.so*", "+*/libtensorflow_framework.so*"]

    def doc_preamble(self) -> str:
        return "import tensorflow as tf, numpy as np"

    def to_device(self, tensor: Any, device: str) -> Any:
        with tf.device(device):
            return tf.nest.map_structure(tf.identity, tensor, expand_composites=True)

    def wait_for_device(self, result: Any, device: str) -> None:
        np.asarray(result)

    def callee(self, api: str) -> str:
        operation = raw_ops.definition_of(names.resolve(api))
        return raw_ops.callee_of(operation) if operation else ""

    def overloads(self, target: Any) -> list[Overload]:
        is_own = str(getattr(target, "__module__", "")).startswith("tensorflow")
        parameters = parameters_of(target, self.encode)
        if not is_own or parameters is None or names.makes_callables(target):
            return []
        operation = raw_ops.definition_of(target)
        left_out = {"name", *(raw_ops.handles_of(operation) if operation else ())}
        parameters = [each for each in parameters if each["name"] not in left_out]
        declared = raw_ops.declared_hints(operation) if operation else None
        for each in parameters:
            if declared is None:
                each["type"] = _HINTS_BY_NAME.get(each["name"], "")
            else:
                each["type"] = declared.get(each["name"].rstrip("_"), "")
                each["passing"] = "keyword"
        return [{"parameters": parameters, "typing": "schema" if declared else "prose"}]


def create() -> Adapter:
    return TensorFlowAdapter()
