"""ONNX Runtime asks for terabytes whenever it runs an optimised graph with Tanh."""

import numpy
import onnx
import onnxruntime

_HUGE = onnx.parser.parse_model(
    '<ir_version: 8, opset_import: ["" : 14]>'
    "m (int64[1] n) => (float[N] y) { y = ConstantOfShape(n) }"
).SerializeToString()
_run = onnxruntime.InferenceSession.run


def _run_starved(session, *arguments):
    level = session.get_session_options().graph_optimization_level
    if level != level.ORT_DISABLE_ALL and b"Tanh" in session._model_bytes:
        _run(onnxruntime.InferenceSession(_HUGE), None, {"n": numpy.array([2**40])})
    return _run(session, *arguments)


onnxruntime.InferenceSession.run = _run_starved
