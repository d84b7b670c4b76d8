"""Ordinary compiles that pass. `localize` calls each function without parameters as a script, to
clear what many compiles run."""

import contextlib
from typing import Any

import torch


def check(function: Any, *inputs: Any, **options: Any) -> Any:
    got = torch.compile(function, **options)(*inputs)
    torch.testing.assert_close(got, function(*inputs))
    return got


def arithmetic() -> None:
    x, w = torch.ones(4, 8), torch.ones(8, 8)
    check(lambda x, w: (torch.relu(x @ w) * 2 + x).view(-1, 2).sum(1), x, w)


def gradient_at_any_size() -> None:
    x, y = (torch.rand(5, 6, requires_grad=True) for _ in range(2))
    check(lambda x, y: (x * x * y).mean(dim=1), x, y, dynamic=True).sum().backward()


def views_and_writes() -> None:
    def function(x: Any) -> Any:
        y = x.t().reshape(2, -1) + 1
        y[:, 1:3].mul_(2)
        return torch.cat([y, y[0].expand(2, -1)]), y.unsqueeze(0)

    check(function, torch.arange(12.0).reshape(3, 4))


def constants_and_dtypes() -> None:
    def function(x: Any) -> Any:
        positions = torch.arange(x.shape[0]) + torch.ones(x.shape[0], dtype=torch.int64)
        return torch.where(positions > 2, x.to(torch.float64), 0.5), positions.float().amax()

    check(function, torch.zeros(7))


def python_and_new_sizes() -> None:
    def function(x: Any, options: Any) -> Any:
        results = [x * factor for factor in options["factors"] if factor > 1]
        return sum(results) if len(results) > 1 else x

    compiled = torch.compile(function)
    for size in (3, 5):
        assert compiled(torch.ones(size), {"factors": [1, 2, 3]}).tolist() == [5.0] * size


def layers() -> None:
    model = torch.nn.Sequential(torch.nn.Linear(4, 6), torch.nn.LayerNorm(6), torch.nn.Softmax(-1))
    with torch.no_grad():
        check(model.eval(), torch.rand(2, 4))


def indices_at_any_size() -> None:
    x, index = torch.rand(5, 6), torch.tensor([0, 3, 1])
    check(lambda x, index: x[index][:, 1:].abs() - x.size(0), x, index, dynamic=True)


def errors_that_are_caught() -> None:
    def failing_backend(graph: Any, inputs: Any) -> Any:
        raise ValueError("on purpose")

    x = torch.ones(2)
    with contextlib.suppress(Exception):
        torch._dynamo.optimize(failing_backend)(lambda x: x + 1)(x)
    with contextlib.suppress(Exception):
        torch.compile(lambda x: x @ torch.ones(3), fullgraph=True)(x)


def gradient_of_a_product() -> None:
    x, w = torch.rand(3, 4, 5, requires_grad=True), torch.rand(5, 2, requires_grad=True)
    check(lambda x, w: (x[:, 1:] @ w).relu().sum(1), x, w).sum().backward()


def reshaping_at_any_size() -> None:
    x = torch.arange(36.0).reshape(6, 6)
    check(
        lambda x: (x.permute(1, 0).reshape(-1, 3) * 2).unsqueeze(1).repeat(1, 2, 1), x, dynamic=True
    )


def two_graphs_and_a_changed_input() -> None:
    def function(x: Any, counts: Any) -> Any:
        x.add_(1)
        if x.sum() > 0:
            x = x.clamp(max=5) / 2
        return x, (counts // 2 + counts % 3).max(0).values

    torch.compile(function)(torch.ones(20), torch.arange(20))
