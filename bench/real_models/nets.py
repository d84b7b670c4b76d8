"""Public models, as their users would write a factory for `tensorhound models --as-is`."""

from typing import Any

import torch


def text(vocabulary: int) -> dict[str, Any]:
    ids = torch.randint(1000, vocabulary, (2, 16))
    return {
        "input_ids": ids,
        "attention_mask": (torch.arange(16) < torch.tensor([[16], [11]])).long(),
    }


def minilm() -> Any:
    from transformers import AutoModel

    return AutoModel.from_pretrained("sentence-transformers/all-MiniLM-L6-v2"), text(30000)


def distilgpt2() -> Any:
    """A step of decoding, after a prompt has filled the cache."""
    from transformers import AutoModelForCausalLM

    model = AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2").eval()
    with torch.no_grad():
        cache = model(torch.randint(50000, (2, 9)), use_cache=True).past_key_values
    return model, {"input_ids": torch.randint(50000, (2, 1)), "past_key_values": cache}


def resnet18() -> Any:
    import timm

    return timm.create_model("resnet18.a1_in1k", pretrained=True).eval(), torch.randn(
        1, 3, 224, 224
    )


def vit() -> Any:
    import timm

    model = timm.create_model("vit_tiny_patch16_224.augreg_in21k_ft_in1k", pretrained=True).eval()
    return model, torch.randn(1, 3, 224, 224)


def detr() -> Any:
    from transformers import AutoModelForObjectDetection

    model = AutoModelForObjectDetection.from_pretrained("facebook/detr-resnet-50")
    return model, {"pixel_values": torch.randn(1, 3, 128, 128)}


def whisper() -> Any:
    from transformers import AutoModelForSpeechSeq2Seq

    model = AutoModelForSpeechSeq2Seq.from_pretrained("openai/whisper-tiny").eval()
    model.config.use_cache = False
    tokens = torch.tensor([[50258, 50259, 50359, 50363]])
    return model, {"input_features": torch.randn(1, 80, 3000) / 2, "decoder_input_ids": tokens}


def unet() -> Any:
    from diffusers import UNet2DModel

    model = UNet2DModel.from_pretrained("google/ddpm-cifar10-32")
    return model, (torch.randn(1, 3, 32, 32), torch.tensor([500]))
