"""Fine-tuning of a fused model's backbones on images."""
