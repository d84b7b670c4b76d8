import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
import numpy
import openvino
from openvino import opset13

x = opset13.parameter([-1], numpy.float32)
model = openvino.Model([opset13.reshape(x, [3], False)], [x])
for threads in (2, 1):
    compiled = openvino.compile_model(model, "CPU", {"INFERENCE_NUM_THREADS": threads})
    try:
        got = compiled(numpy.ones(2, numpy.float32))[0]
    except RuntimeError:
        continue  # rightly: 2 elements cannot take the shape [3]
    raise AssertionError(f"With {threads} thread, there is no error and the result is {got}.")
