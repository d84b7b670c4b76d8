"""Run KernelBench's check and torch.library.opcheck on the files that mutate.py wrote.

Writes OUT/peers.json, where true means that the peer objected. An exception, a crash or a hang
counts as an objection. opcheck runs all of its default tests, on arguments that need no gradient.
"""

import argparse
import json
from pathlib import Path

import torch
from mutate import as_list, forked, limit_time, load, preload

DRAWS = 5
SECONDS = 5
SCHEMA_TYPES = {bool: "bool", int: "int", float: "float"}


def built(task, model_class):
    torch.default_generator.manual_seed(42)
    options = task.get_init_inputs()
    return model_class(*options)


def kernelbench(path):
    task = load(path)
    reference, candidate = built(task, task.Model), built(task, task.ModelNew)
    limit_time(SECONDS)
    with torch.no_grad():
        for draw in range(DRAWS):
            torch.default_generator.manual_seed(draw)
            inputs = task.get_inputs()
            expected, actual = as_list(reference(*inputs)), as_list(candidate(*inputs))
            assert [y.shape for y in actual] == [y.shape for y in expected]
            assert all(
                torch.allclose(*pair, atol=1e-2, rtol=1e-2) for pair in zip(expected, actual)
            )
    yield "passes"


def kernel_arguments(task):
    """What forward passes to the kernel for get_inputs."""
    kernel, task.kernel = task.kernel, lambda *arguments: arguments
    arguments = built(task, task.ModelNew)(*task.get_inputs())
    task.kernel = kernel
    return tuple(each.detach() if torch.is_tensor(each) else each for each in arguments)


def describe_outputs(path):
    task = load(path)
    for output in as_list(task.kernel(*kernel_arguments(task))):
        yield list(output.shape), str(output.dtype).split(".")[1]


def opcheck(path, outputs):
    task = load(path)
    arguments = kernel_arguments(task)
    names = [f"{SCHEMA_TYPES.get(type(each), 'Tensor')} a{i}" for i, each in enumerate(arguments)]
    schema = f"({', '.join(names)}) -> ({', '.join(['Tensor'] * len(outputs))})"
    operator = torch.library.custom_op("bench::kernel", task.kernel, mutates_args=(), schema=schema)

    @operator.register_fake
    def fake(*_):
        results = [torch.empty(shape, dtype=getattr(torch, dtype)) for shape, dtype in outputs]
        return tuple(results) if len(results) > 1 else results[0]

    limit_time(SECONDS)
    torch.library.opcheck(operator, arguments)
    yield "passes"


def objects(peer, *arguments):
    return forked(peer, *arguments) != (["passes"], 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    preload("torch._dynamo", "torch.testing._internal.optests")
    verdicts = {}
    for correct in sorted(options.out.glob("*/correct.py")):
        outputs, _ = forked(describe_outputs, correct)
        for path in sorted(correct.parent.glob("*.py")):
            verdicts[str(path.relative_to(options.out))] = {
                "kernelbench": objects(kernelbench, path),
                "opcheck": objects(opcheck, path, outputs),
            }
    (options.out / "peers.json").write_text(json.dumps(verdicts, indent=1) + "\n")
    for group in ("fault", "correct"):
        rows = [row for name, row in verdicts.items() if Path(name).name.startswith(group)]
        totals = {peer: sum(row[peer] for row in rows) for peer in ("kernelbench", "opcheck")}
        print(f"{group}: {len(rows)} files, objections {totals}")


if __name__ == "__main__":
    main()
