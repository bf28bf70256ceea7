"""The device that PyTorch is to use."""

import torch

from tendrel.errors import BadInputError


def find_device(name: str) -> torch.device:
    """`auto` is a GPU if there is any, and else the CPU. Naming a device that is missing is an error."""
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    device = torch.device(name)
    if device.type == "cuda" and (device.index or 0) >= (count := torch.cuda.device_count()):
        cause = f"sees {count} GPUs" if torch.backends.cuda.is_built() else "is a build without CUDA"  # type: ignore[no-untyped-call]
        raise BadInputError(f"The device {name} was asked for, and this PyTorch {cause}. Choose `cpu`.")
    return device


def has_bfloat16(device: torch.device) -> bool:
    """Whether the hardware has bfloat16. Emulated bfloat16 is slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
