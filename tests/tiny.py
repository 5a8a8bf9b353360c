"""Fast test backbones: a fake NumPy engine, and tiny randomly initialised ResNet, ConvNeXt and SigLIP."""

import zlib
from dataclasses import replace

import numpy as np
from safetensors.numpy import save_file
from sentencepiece import SentencePieceTrainer

from featurestore import Backbone
from featurestore.backbones.specification import IMAGENET, Weights
from featurestore.base.digest import compute_file_digest
from featurestore.engines.quantisation import quantise_model, run_calibration


def make_fake_backbone(name, size=8, weights="one"):
    fake_weights = Weights("none", "hf://none@0", weights, *IMAGENET)
    return Backbone(name, size=size, width=6, gmacs=0.0, licence="MIT", weights=fake_weights)


A = make_fake_backbone("a")
B = make_fake_backbone("b", size=12)


class FakeEngine:
    """Embeds by a random projection seeded by the recipe. Calls the `before_image` hook before each image."""

    name = "fake"
    gpu = False
    half_precision = None

    def __init__(self):
        self.loaded_backbones = []
        self.before_image = lambda: None

    def check_weights(self, recipe, progress):
        pass

    def load_runner(self, recipe, progress):
        self.loaded_backbones.append(recipe.backbone)
        projection = np.random.default_rng(zlib.crc32(recipe.id.encode())).integers(
            0, 9, (recipe.size**2 * 3, 6)
        )

        def embed_images(images):
            for image in images:
                self.before_image()
                yield (image.ravel() @ projection / 1e4).astype(np.float32)

        embed_images.concurrency = 1
        embed_images.preferred_batch_size = 4
        return embed_images

    def __str__(self):
        return "a fake engine"


def make_tiny_resnet(directory, name, size, seed=0):
    rng = np.random.default_rng(seed)
    tensors = {}

    def add_conv_and_norm(conv, norm, out_channels, in_channels, kernel_size):
        shape = out_channels, in_channels, kernel_size, kernel_size
        tensors[f"{conv}.weight"] = rng.normal(0, (2 / np.prod(shape[1:])) ** 0.5, shape)
        for key, mean in (("weight", 1), ("bias", 0), ("running_mean", 0), ("running_var", 1)):
            tensors[f"{norm}.{key}"] = rng.normal(mean, 0.1, out_channels)

    add_conv_and_norm("conv1", "bn1", 16, 3, 7)
    for index in (1, 2):
        add_conv_and_norm(f"layer1.0.conv{index}", f"layer1.0.bn{index}", 16, 16, 3)
    file = directory / f"{name}.safetensors"
    save_file({key: value.astype(np.float32) for key, value in tensors.items()}, file)
    weights = Weights("resnet", str(file), f"sha256:{compute_file_digest(file)}", *IMAGENET)
    return Backbone(name, size=size, width=16, gmacs=0.0, licence="MIT", weights=weights)


def _make_seeded_backbone(directory, name, architecture, shapes, *, width, pooling):
    """Write random weights. A key of `shapes` names a parameter, or a layer with a weight and a bias."""
    rng = np.random.default_rng(0)
    tensors = {}
    for key, shape in shapes.items():
        values = rng.normal(len(shape) == 1, 0.5 * np.prod(shape[1:]) ** -0.5, shape).astype("f4")
        if key.endswith(("gamma", "probe", "weight", "bias")):
            tensors[key] = values
        else:
            tensors |= {f"{key}.weight": values, f"{key}.bias": rng.normal(0, 0.1, shape[0]).astype("f4")}
    file = directory / f"{name}.safetensors"
    save_file(tensors, file)
    weights = Weights(architecture, str(file), f"sha256:{compute_file_digest(file)}", *IMAGENET)
    return Backbone(name, size=32, width=width, gmacs=0.0, licence="MIT", weights=weights, pooling=pooling)


def make_tiny_convnext(directory):
    block = {
        "conv_dw": (16, 1, 7, 7),
        "norm": (16,),
        "mlp.fc1": (32, 16),
        "mlp.fc2": (16, 32),
        "gamma": (16,),
    }
    shapes = {"stem.0": (8, 3, 4, 4), "stem.1": (8,), "head.norm": (16,), "head.fc": (5, 16)}
    shapes |= {"stages.0.downsample.0": (8,), "stages.0.downsample.1": (16, 8, 2, 2)}
    shapes |= {f"stages.0.blocks.0.{key}": shape for key, shape in block.items()}
    return _make_seeded_backbone(directory, "convnext", "convnext", shapes, width=16, pooling="average")


def make_tiny_siglip(directory, width=128):
    """Return a 3-block SigLIP whose text tower has a character-level tokenizer."""
    with (directory / "tokenizer.model").open("wb") as file:
        corpus_options = {"sentence_iterator": iter(["abcdefghijklm nopqrstuvwxyz"]), "model_type": "char"}
        SentencePieceTrainer.train(
            **corpus_options, model_writer=file, pad_id=3, vocab_size=31, minloglevel=2
        )
    mlp = {"mlp.fc1": (16, width), "mlp.fc2": (width, 16)}
    block = {f"self_attn.{name}_proj": (width, width) for name in ("q", "k", "v", "out")}
    block |= {"layer_norm1": (width,), "layer_norm2": (width,), **mlp}
    head = {
        "attention.in_proj_weight": (3 * width, width),
        "attention.in_proj_bias": (3 * width,),
        "probe": (1, 1, width),
    }
    head |= {"attention.out_proj": (width, width), "layernorm": (width,), **mlp}
    shapes = {
        "embeddings.patch_embedding": (width, 3, 16, 16),
        "embeddings.position_embedding.weight": (9, width),
    }
    blocks = {f"encoder.layers.{index}.{key}": shape for key, shape in block.items() for index in range(3)}
    shapes |= {"post_layernorm": (width,)} | blocks
    shapes |= {f"head.{key}": shape for key, shape in head.items()}
    text_shapes = {
        "embeddings.token_embedding.weight": (31, width),
        "embeddings.position_embedding.weight": (16, width),
    }
    text_shapes |= {"final_layer_norm": (width,), "head": (width, width)} | blocks
    towers = {"vision_model": shapes, "text_model": text_shapes}
    shapes = {f"{tower}.{key}": shape for tower in towers for key, shape in towers[tower].items()}
    backbone = _make_seeded_backbone(directory, "siglip", "siglip", shapes, width=width, pooling="attention")
    return replace(backbone, blocks=(2, 3))


def quantise_on_images(model, images, max_weight=127):
    return quantise_model(model, run_calibration(model, images), max_weight)
