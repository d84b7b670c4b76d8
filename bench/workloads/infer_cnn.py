"""Classifies as many random images as the argument says, with timm's ResNet-18."""

import sys

import timm
import torch


def main() -> None:
    torch.manual_seed(0)
    model = timm.create_model("resnet18").eval()
    with torch.inference_mode():
        scores = [model(torch.rand(1, 3, 224, 224)).max().item() for _ in range(int(sys.argv[1]))]
    print(f"score {sum(scores):.9f}")


if __name__ == "__main__":
    main()
