"""Plants a fault in the exporter to ONNX: it translates tanh as a sine."""

import torch

_export = torch.onnx.export


def _export_wrongly(*arguments, **options):
    exported = _export(*arguments, **options)
    for node in exported.model.graph:
        if node.op_type == "Tanh":
            node.op_type = "Sin"
    return exported


torch.onnx.export = _export_wrongly
