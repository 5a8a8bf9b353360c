"""A fake of the extraction stages, for the tests of backbone selection."""

from types import SimpleNamespace
from unittest import mock

from featurestore import Features
from featurestore.base.progress import SILENT
from heads import Settings
from heads.fused.pipelines import backbone_selection
from tests.heads.synthetic_features import make_features


class FakeExtraction:
    """Replaces both an `ExtractionRun` and its `LoadedBackbones`, with predefined embeddings.

    Attributes:
        samples: The image indices and the backbones of each call of `embed_sample`.
        selection: The result of the last backbone selection.
    """

    progress = SILENT

    def __init__(self, arrays, labels, recipes, *, named=(), unavailable=(), cached=(), costs_ms=None):
        images = make_features({}, labels, ["train"] * len(labels)).photos
        self.run = self
        self.dataset = SimpleNamespace(task="class", images_with_splits=images)
        self.request = SimpleNamespace(named_backbones=set(named))
        self.recipes = recipes
        self.completion_by_backbone = {}
        self.samples = []
        self.selection = None
        self._arrays = arrays
        self._unavailable = unavailable
        self._cached = cached
        self._costs_ms = costs_ms

    def is_cached(self, backbone):
        return backbone in self._cached

    def get_costs_ms(self):
        return self._costs_ms

    def load_backbones(self, backbones):
        self.completion_by_backbone |= {
            name: self.is_cached(name) for name in backbones if name not in self._unavailable
        }
        return self

    def embed_remaining_images(self):
        self.completion_by_backbone = dict.fromkeys(self.completion_by_backbone, True)

    def embed_sample(self, images, backbones):
        indices = [int(image.path) for image in images]
        self.samples.append(SimpleNamespace(indices=indices, backbones=list(backbones)))
        arrays = {name: self._arrays[name][indices].astype("f4") for name in backbones}
        return Features(list(images), arrays, {}, {})

    def select_backbones(self, exhaustive=False, **settings):
        """Run backbone selection on this fake, and return the names of the selected backbones."""
        with mock.patch.multiple(
            backbone_selection,
            load_backbones=FakeExtraction.load_backbones,
            add_backbones=FakeExtraction.load_backbones,
            embed_remaining_images=FakeExtraction.embed_remaining_images,
            embed_sample=FakeExtraction.embed_sample,
        ):
            self.selection = backbone_selection.select_backbones(self, Settings(**settings), exhaustive)
        return [name for name in self.completion_by_backbone if name not in self.selection.dropped_backbones]
