# Found by tensorhound in torch.nn.PoissonNLLLoss (torch 2.16.0+cu132): has a wrong gradient. Exits 0 once it is fixed, and 125 if it cannot tell.
import sys; sys.excepthook = lambda *e: (sys.__excepthook__(*e), sys.exit(1 if "WRONG RESULT" in repr(e) else 125))
import torch
import torch.nn

def built(construct, *inputs):
    """A module that has the same weights every time, in its first input's dtype and place."""
    state = torch.get_rng_state()
    torch.default_generator.manual_seed(0)
    module = construct()
    torch.set_rng_state(state)
    if not isinstance(module, torch.nn.Module) or not inputs:
        return module
    return module.to(inputs[0].device, inputs[0].dtype if is_inexact(inputs[0]) else None)
def is_inexact(x):
    return x.is_floating_point() or x.is_complex()
def weighted_sum(y, step):
    return (y.flatten() * ((3 * step * torch.arange(y.numel()) + 3) % 7 * 2 - 5)).sum()
def call(log_input_2, target):
    return built(lambda: torch.nn.PoissonNLLLoss(full=True), log_input_2)(log_input_2, target)

log_input_2 = torch.tensor([-2, 2], dtype=torch.int32)
target = torch.tensor([-100.0, 100.0], dtype=torch.float64)
units = torch.eye(target.numel()).to(target).view(-1, *target.shape)
want = torch.stack([weighted_sum(call(log_input_2, target + 1e-06 * unit), 1) - weighted_sum(call(log_input_2, target - 1e-06 * unit), 1) for unit in units]).view_as(target) / (1e-06 + 1e-06)
got = torch.autograd.functional.jacobian(lambda target: weighted_sum(call(log_input_2, target), 1), target, create_graph=target.requires_grad)
message = "WRONG RESULT. Element [0] of the result is nan, and should be 0.9999999974752427. The function is smooth here, and its finite differences give `want`."
print(f"got  {got.flatten()[0]}\nwant {want.flatten()[0]}")
torch.testing.assert_close(got, want, rtol=0, atol=0.000135, equal_nan=True, check_dtype=False, check_device=False, msg=message)
print("The bug is gone.")
