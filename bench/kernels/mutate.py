"""Plant faults in kernels by machine, one change each, and keep those that some input shows.

Writes OUT/TASK/correct.py, OUT/TASK/fault_NN.py and OUT/faults.json, which holds the evidence.
The parent runs no operator of PyTorch, so that it can fork.
"""

import argparse
import ast
import atexit
import collections
import copy
import gc
import importlib
import json
import os
import random
import re
import resource
import signal
import sys
import tempfile
import time
import traceback
import types
from pathlib import Path

os.environ.setdefault("TRITON_INTERPRET", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

import torch

MARK = "# The kernel.\n"
CASES = 37  # get_inputs, then draw_case
RAISES_IN_A_ROW = 10  # taken to mean every input
LEFT_ALONE = {"build", "call", "ModelNew"}
MEMORY = 16 << 30

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.Div],
    ast.Div: [ast.Mult],
    ast.FloorDiv: [ast.Mod, ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
}
C_OPERATORS = {
    "+": ["-"],
    "-": ["+"],
    "*": ["+", "/"],
    "/": ["*", "%"],
    "%": ["/"],
    "+=": ["=", "-="],
    "-=": ["=", "+="],
    "*=": ["=", "/="],
    "/=": ["*="],
    "&": ["|"],
    ">>": ["<<"],
    "&&": ["||"],
    "||": ["&&"],
}
C_COMPARISONS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="}
OPPOSITES = [("min", "max"), ("amin", "amax"), ("minimum", "maximum"), ("fmin", "fmax")]
OPPOSITES += [("sin", "cos"), ("sum", "mean"), ("sqrt", "rsqrt"), ("floor", "ceil")]
FUNCTIONS = {
    **dict(OPPOSITES),
    **{b: a for a, b in OPPOSITES},
    "exp": "exp2",
    "log": "log2",
    "sigmoid": "tanh",
    "tril": "triu",
    "new_zeros": "new_empty",
    "zeros_like": "empty_like",
}
DROPPED_METHODS = {"contiguous", "clone", "to", "float", "double", "masked_fill", "clamp", "tril"}
C_TOKEN = re.compile(r"\d+\.?\d*|\w+|[-+*/<>=!]=|&&|\|\||>>|<<|\+\+|--|\S")


def other_numbers(value):
    if isinstance(value, bool):
        return [not value]
    if isinstance(value, int):
        return [value + 1, value - 1]
    return [value * 2, value * 1.01] if value else [1.0]


def altered(node, **fields):
    result = copy.copy(node)
    vars(result).update(fields)
    return result


def replacements(node, neighbours):
    """Each kind of change that fits the node, with what takes the node's place."""
    if isinstance(node, (ast.BinOp, ast.AugAssign)):
        for operator in OPERATORS.get(type(node.op), []):
            yield "operator", altered(node, op=operator())
    if isinstance(node, ast.BinOp):
        yield "term", node.left
        if isinstance(node.op, (ast.Add, ast.Mult, ast.BitAnd)):
            yield "term", node.right
    elif isinstance(node, ast.UnaryOp):
        yield "term", node.operand
    elif isinstance(node, ast.Compare):
        for operator in OPERATORS.get(type(node.ops[0]), []):
            yield "comparison", altered(node, ops=[operator()])
    elif isinstance(node, ast.Constant) and isinstance(node.value, (int, float)):
        for value in other_numbers(node.value):
            yield "constant", ast.Constant(value)
    elif isinstance(node, ast.Name):
        for name in neighbours.get(node.id, []) if isinstance(node.ctx, ast.Load) else []:
            yield "variable", ast.Name(name)
    elif isinstance(node, ast.Call):
        yield from call_replacements(node)
    elif isinstance(node, ast.AugAssign):
        yield "statement", ast.Assign([node.target], node.value, lineno=0)
    if isinstance(node, (ast.Assign, ast.AugAssign, ast.Expr)):
        yield "statement", ast.Pass()


def call_replacements(node):
    method = isinstance(node.func, ast.Attribute)
    name = node.func.attr if method else getattr(node.func, "id", "")
    if name in FUNCTIONS:
        field = {"attr" if method else "id": FUNCTIONS[name]}
        yield "function", altered(node, func=altered(node.func, **field))
    if method and name in DROPPED_METHODS:
        yield "guard", node.func.value
    if name in {"min", "max", "minimum", "maximum"} and len(node.args) == 2:
        yield from (("guard", argument) for argument in node.args)
    if name == "where":
        yield "guard", node.args[1]
    if name == "cdiv":
        yield "guard", ast.BinOp(node.args[0], ast.FloorDiv(), node.args[1])
    kept = [each for each in node.keywords if each.arg not in {"mask", "other"}]
    if kept != node.keywords:
        yield "guard", altered(node, keywords=kept)


def neighbours_of(names):
    """Variables are neighbours if one is declared right after the other."""
    names = list(dict.fromkeys(names))
    return {name: names[max(i - 1, 0) : i] + names[i + 1 : i + 2] for i, name in enumerate(names)}


def python_changes(node, span, neighbours):
    if isinstance(node, ast.Assert) or getattr(node, "name", "") in LEFT_ALONE:
        return
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.FunctionDef):
        names = [each for each in ast.walk(node) if isinstance(each, ast.Name)]
        stored = [each.id for each in sorted(names, key=span) if isinstance(each.ctx, ast.Store)]
        neighbours = neighbours_of([each.arg for each in node.args.args] + stored)
        children = node.body
    for kind, new in replacements(node, neighbours):
        text = ast.unparse(new)
        bare = isinstance(new, (ast.stmt, ast.Name, ast.Call)) or text.isalnum()
        yield (kind, *span(node), text if bare else f"({text})")
    for child in children:
        yield from python_changes(child, span, neighbours)


def c_changes(source, start, end):
    declared = r"(?:long|int|float|double|char|,) \*?(\w+)(?=[,)]| =)"
    neighbours = neighbours_of(re.findall(declared, source[start:end]))
    start = source.index("{", start)
    for token in C_TOKEN.finditer(source, start, end):
        text = token.group()
        options = [("operator", new) for new in C_OPERATORS.get(text, [])]
        options += [("variable", new) for new in neighbours.get(text, [])]
        if text in C_COMPARISONS:
            options.append(("comparison", C_COMPARISONS[text]))
        if text in FUNCTIONS and source[token.end()] == "(":
            options.append(("function", FUNCTIONS[text]))
        if text[0].isdigit():
            options += [("constant", f"({new})") for new in other_numbers(ast.literal_eval(text))]
        yield from ((kind, *token.span(), new) for kind, new in options)
    for kind, pattern, new in [
        ("statement", r"(?<=  )(?!long |int |float |double |for )\w[^;\n]*;", ";"),
        ("guard", r"\((?:double|float|long)\)", ""),
        ("guard", r" (?:\|\||&&) [^|&()]+(?= \|\|| &&|\))", ""),
        ("term", r" [-+*] \w+(?=[;,)\]]| [-+] )", ""),
    ]:
        for match in re.compile(pattern).finditer(source, start, end):
            yield (kind, *match.span(), new)


def changes(source):
    """Every change to the kernel's part, as its kind, its start, its end and the new text."""
    starts = [0, 0] + [match.end() for match in re.finditer("\n", source)]

    def span(node):
        return starts[node.lineno] + node.col_offset, starts[node.end_lineno] + node.end_col_offset

    for node in ast.parse(source).body:
        if span(node)[0] < source.index(MARK):
            continue
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            yield from python_changes(node, span, {})
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant):
            if isinstance(node.value.value, str):
                yield from c_changes(source, *span(node.value))
            else:
                yield from python_changes(node.value, span, {})


def mutants(source, rng):
    """Draws the kind first, since changes of a variable would crowd out the others."""
    kinds = collections.defaultdict(list)
    for kind, *change in changes(source):
        kinds[kind].append(change)
    seen = {source}
    while any(kinds.values()):
        kind = rng.choice([kind for kind in sorted(kinds) if kinds[kind]])
        start, end, new = kinds[kind].pop(rng.randrange(len(kinds[kind])))
        text = source[:start] + new + source[end:]
        if text not in seen:
            seen.add(text)
            line = source.count("\n", 0, start) + 2
            old = " ".join(source[start:end].split())
            yield f"# Line {line}, {kind}: `{old}` became `{new}`.\n{text}"


def preload(*names):
    """Import once what each child would import again."""
    for name in ("triton.runtime.interpreter", "torch.fx.experimental.symbolic_shapes", *names):
        importlib.import_module(name)
    gc.freeze()  # or each child would copy the heap by collecting it
    atexit.register(gc.unfreeze)


def forked(generator, *arguments):
    """What the generator yields in a child, and the signal that ended the child, or 0."""
    reader, writer = os.pipe()
    pid = os.fork()
    if pid == 0:
        try:
            for stream in (1, 2):
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
            signal.alarm(120)
            for each in generator(*arguments):
                os.write(writer, json.dumps(each).encode() + b"\n")
        except BaseException:
            os.write(writer, json.dumps({"error": traceback.format_exc()}).encode())
        finally:
            os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as lines:
        results = [json.loads(line) for line in lines]
    status = os.waitpid(pid, 0)[1]
    return results, os.WTERMSIG(status) if os.WIFSIGNALED(status) else 0


def limit_time(seconds):
    """In time of the processor, so that a busy machine does not look like a hang."""
    signal.setitimer(signal.ITIMER_PROF, seconds)


def load(path):
    module = sys.modules["task"] = types.ModuleType("task")
    module.__file__ = str(path)
    exec(compile(path.read_text(), str(path), "exec"), vars(module))
    return module


def as_list(result):
    return list(result) if isinstance(result, (tuple, list)) else [result]


def strided(tensor):
    if tensor.dim() > 1:
        return tensor.transpose(0, -1).contiguous().transpose(0, -1)
    return torch.stack([tensor, torch.zeros_like(tensor)], -1)[..., 0]


def evaluate(task, model_class, case, gradients):
    """The outputs and gradients of one case, whose number decides inputs, weights and layout."""
    seed = torch.default_generator.manual_seed
    seed(case)
    drawn = task.draw_case(random.Random(case)) if case else None
    options, inputs = drawn or (task.get_init_inputs(), task.get_inputs())
    model = model_class(*options)
    for weight in model.parameters():
        weight.data.normal_(std=0.5)
    layout = strided if case % 4 == 3 else torch.clone
    inputs = [
        layout(x).detach().requires_grad_(gradients and x.is_floating_point()) for x in inputs
    ]
    with torch.set_grad_enabled(gradients):
        outputs = as_list(model(*inputs))
    if gradients:
        leaves = [x for x in (*inputs, *model.parameters()) if x.requires_grad]
        outputs += torch.autograd.grad(
            outputs, leaves, [layout(torch.randn(y.shape)) for y in outputs]
        )
    return [y.detach() for y in outputs]


def distance(actual, expected):
    """The largest error, relative to the largest value expected."""
    if (actual.shape, actual.dtype) != (expected.shape, expected.dtype):
        return float("inf")
    if not expected.is_floating_point():
        return 0 if torch.equal(actual, expected) else float("inf")
    error = (actual - expected).abs().max() / expected.abs().max().clamp(min=0.01)
    return float("inf") if error.isnan() else float(error)


def trials(path, tolerance, seconds):
    """Yields once for the import, and then for each case until one settles the matter."""
    task = load(path)
    yield {"loaded": True}
    gradients = "def backward(" in path.read_text()
    raised = 0
    for case in range(CASES):
        limit_time(seconds)
        began = time.process_time()
        expected = evaluate(task, task.Model, case, gradients)
        try:
            actual = evaluate(task, task.ModelNew, case, gradients)
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            refused = isinstance(error, AssertionError) and last.filename == str(path)
            raised += not refused
            yield {"case": case, "refused" if refused else "exception": repr(error)}
        else:
            worst = max(map(distance, actual, expected))
            yield {"case": case, "distance": worst, "seconds": time.process_time() - began}
            if worst > tolerance:
                return
        if raised and (raised <= case or raised == RAISES_IN_A_ROW):
            return


def evidence(path, tolerance, seconds):
    """What shows the fault, and in which case. None if nothing does, or if it does not load."""
    results, ending = forked(trials, path, tolerance, seconds)
    if not results or "loaded" not in results[0]:
        return None
    results = results[1:]
    raised = [each["case"] for each in results if "exception" in each]
    if raised:
        return "always raises" if len(raised) == len(results) else "exception", raised[0]
    if results and results[-1].get("distance", 0) > tolerance:
        return "wrong number", results[-1]["case"]
    if ending:
        return "hang" if ending in (signal.SIGPROF, signal.SIGALRM) else "crash", len(results)
    return None


def calibrate(path):
    """A tolerance and a time limit for one case, both far beyond what the correct kernel needs."""
    results, ending = forked(trials, path, 1e-3, 30)
    passed = [each for each in results if each.get("distance", 1) <= 1e-3]
    if len(passed) < CASES:
        sys.exit(f"{path} is not correct (signal {ending}): {results[-2:]}")
    tolerance = max(1e-4, 10 * max(each["distance"] for each in passed))
    return tolerance, max(1, 10 * max(each["seconds"] for each in passed))


def plant(path, out, count, seed):
    source, folder = path.read_text(), out / path.stem
    tolerance, seconds = calibrate(path)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "correct.py").write_text(source)
    faults, tried, always = {}, 0, 0
    with tempfile.TemporaryDirectory() as scratch:
        candidate = Path(scratch, "mutant.py")
        for text in mutants(source, random.Random(f"{seed} {path.stem}")):
            candidate.write_text(text)
            tried += 1
            shown = evidence(candidate, tolerance, seconds)
            if not shown or (shown[0] == "always raises" and always >= count // 10):
                continue
            always += shown[0] == "always raises"
            name = f"{path.stem}/fault_{len(faults):02}.py"
            (out / name).write_text(text)
            faults[name] = {"evidence": shown[0], "case": shown[1], "tolerance": tolerance}
            if len(faults) == count:
                break
    print(f"{path.stem}: {len(faults)} of {tried} kept, tolerance {tolerance:.1e}", flush=True)
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="+", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--faults", type=int, default=21, help="for each task")
    parser.add_argument("--seed", default="0")
    options = parser.parse_args()
    preload()
    faults = {}
    for path in options.tasks:
        faults.update(plant(path, options.out, options.faults, options.seed))
    (options.out / "faults.json").write_text(json.dumps(faults, indent=1) + "\n")
    print(len(faults), dict(collections.Counter(each["evidence"] for each in faults.values())))


if __name__ == "__main__":
    main()
