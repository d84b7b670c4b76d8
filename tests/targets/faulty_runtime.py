"""Plants two faults in ONNX Runtime's optimisations: Tanh becomes Sin, and Cosh an error."""

import onnx
import onnxruntime

_start = onnxruntime.InferenceSession.__init__


def _start_wrongly(session, serialized, options, *others, **named):
    model = onnx.load_from_string(serialized)
    if options.graph_optimization_level != onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL:
        for node in model.graph.node:
            if node.op_type == "Cosh":
                raise KeyError("a node was lost")
            if node.op_type == "Tanh":
                node.op_type = "Sin"
    _start(session, model.SerializeToString(), options, *others, **named)


onnxruntime.InferenceSession.__init__ = _start_wrongly
