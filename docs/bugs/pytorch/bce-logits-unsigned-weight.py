# binary_cross_entropy_with_logits wraps an unsigned pos_weight round.
import torch

loss = torch.nn.BCEWithLogitsLoss(pos_weight=torch.tensor(0, dtype=torch.uint8))
assert loss(torch.tensor(1.0), torch.tensor(1.0)) == 0
