# Found by tensorhound in torch.lu_solve.
# Fails while the bug is there, and exits 0 once it is fixed.
# torch 2.16.0+cu132: SIGSEGV in at::native::lapackLuSolve
import torch

input = torch.full((1, 6), float("inf"), dtype=torch.float64)
LU_data = torch.tensor([[[[[0.0]]], [[[0.24719943395032024]]], [[[0.3249797172538285]]], [[[0.34296545857316996]]], [[[0.3932503189544296]]], [[[0.39422278774315456]]]], [[[[0.4136190291056384]]], [[[0.5560894539027644]]], [[[0.6132522449445817]]], [[[0.7495427427340784]]], [[[0.896472834865316]]], [[[1.0]]]]], dtype=torch.float64)
LU_pivots = torch.full((12,), 1, dtype=torch.int32).as_strided((2, 6, 1, 1), (6, 1, 6, 6), 0)
try:
    torch.lu_solve(input, LU_data, LU_pivots)
except Exception as error:
    print("rejected:", error)
