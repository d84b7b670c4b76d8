"""Models in MindSpore."""

from typing import Any

import mindspore

from ...ways.models import target_for


def choose_device(device: str) -> None:
    """Even the CPU, or it would run on the process's device. It raises if that is another."""
    mindspore.set_device({"cpu": "CPU", "gpu": "GPU"}.get(device, device.title()))


def try_device(device: str) -> None:
    choose_device(device)
    (mindspore.Tensor(1.0) + 1).asnumpy()


def runner(model: Any, values: Any, kinds: Any, mode: str, device: str) -> Any:
    choose_device(device)
    mindspore.runtime.launch_blocking()  # its queues would spin, and hide what each step costs
    model = mindspore.jit(model, fullgraph=True) if mode == "graph" else model
    trained = tuple(index for index, kind in enumerate(kinds) if kind != "Buffer")

    def loss_of(*leaves: Any) -> Any:
        outputs, probes = model(*leaves)
        errors = [y - mindspore.Tensor(target_for(y.shape)) for y in outputs]
        return sum((error * error).mean() for error in errors), tuple(outputs), tuple(probes)

    def run(values: Any) -> Any:
        leaves = [mindspore.Tensor(value) for value in values]
        if not trained:
            results, gradients = loss_of(*leaves), ()
        else:
            results, gradients = mindspore.value_and_grad(loss_of, trained, has_aux=True)(*leaves)
        gradients = gradients if isinstance(gradients, tuple) else (gradients,)
        outputs, probes, slopes = ([y.asnumpy() for y in ys] for ys in (*results[1:], gradients))
        return outputs, probes, float(results[0]), dict(zip(trained, slopes))

    return run
