"""Extract features with timm: `timm_features.py DATA OUT MODEL SIZE BATCH`.

It uses the channels-last memory format, and f16 on a GPU.
"""

import os
import sys

import h5py
import timm
import torch
from torchvision import datasets, transforms

data, output_file, name = sys.argv[1:4]
size, batch_size = map(int, sys.argv[4:6])
has_gpu = torch.cuda.is_available()
device = "cuda" if has_gpu else "cpu"
torch.set_flush_denormal(True)  # Random weights then run as fast as real ones, and need no loading.
model = timm.create_model(name, num_classes=0).eval().to(device, memory_format=torch.channels_last)
config = timm.data.resolve_model_data_config(model)
mean, std = (255 * torch.tensor(config[key], device=device)[:, None, None] for key in ("mean", "std"))
transform = transforms.Compose(
    [transforms.Resize((size, size), transforms.InterpolationMode.BICUBIC), transforms.PILToTensor()]
)
worker_count = (os.cpu_count() or 1) if has_gpu else 0  # Loader processes slow down CPU inference.
loader = torch.utils.data.DataLoader(
    datasets.ImageFolder(data, transform), batch_size, num_workers=worker_count, pin_memory=has_gpu
)
with torch.inference_mode(), torch.autocast(device, enabled=has_gpu), h5py.File(output_file, "w") as h5:
    device_batches = (x.to(device, non_blocking=True, memory_format=torch.channels_last) for x, _ in loader)
    h5["features"] = torch.cat([model((x - mean) / std) for x in device_batches]).float().cpu().numpy()
