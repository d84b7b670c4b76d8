"""A compiled loop over a list also visits the items that the loop appends."""

import torch


def total(t):
    queue = [t]
    result = torch.zeros_like(t)
    for item in queue:
        if len(queue) < 3:
            queue.append(item + 1)
        result = result + item
    return result


t = torch.ones(2)
torch.testing.assert_close(torch.compile(total)(t), total(t))
