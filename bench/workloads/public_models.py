"""Runs one training step of some public models, with their published weights.

tensorhound record --output python/tensorhound/worker/libs/torch/models.jsonl -- python THIS_FILE
"""

from __future__ import annotations

import os
from typing import Any

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

import timm
import torch
import transformers


def step(model: Any, **inputs: Any) -> None:
    result = model.train()(**inputs)
    (result if isinstance(result, torch.Tensor) else result[0]).square().mean().backward()


def main() -> None:
    torch.manual_seed(0)
    load = transformers.AutoModel.from_pretrained
    tokens, images = torch.randint(1000, (2, 24)), torch.randn(2, 3, 224, 224)
    padding = (torch.arange(24) < torch.tensor([[24], [17]])).long()
    text = {"input_ids": tokens, "attention_mask": padding}
    step(timm.create_model("resnet18.a1_in1k", pretrained=True), x=images)
    step(load("facebook/dinov2-small"), pixel_values=images)
    step(load("distilbert/distilgpt2"), **text)
    step(load("sentence-transformers/all-MiniLM-L6-v2"), **text)
    step(load("google-t5/t5-small"), **text, decoder_input_ids=tokens[:, :9])
    sound = torch.randn(1, 80, 3000)
    step(load("openai/whisper-tiny"), input_features=sound, decoder_input_ids=tokens[:1, :9])


if __name__ == "__main__":
    main()
