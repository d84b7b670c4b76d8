"""Attention with a query of NaNs gives NaNs on CPU."""

import torch
import torch.nn.functional as F

torch.manual_seed(0)
key, value = torch.randn(2, 2, 4, 3, 8)
query = torch.full_like(key, torch.nan)
got = F.scaled_dot_product_attention(query, key, value)
assert got.isnan().all(), got
