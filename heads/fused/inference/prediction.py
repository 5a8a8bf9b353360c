"""A model's prediction for one image, and its explanation."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from PIL import Image

from heads.fused.inference.saliency import overlay_saliency


@dataclass(frozen=True)
class Prediction:
    """A model's prediction for one image.

    Attributes:
        path: The image file, or None for an in-memory image.
        top: (class, probability) pairs, most probable first. Empty for an unreadable image and in regression.
        error: Why the image was unreadable, or None.
        unfamiliar_score: The out-of-distribution score, which is above 0 for an out-of-distribution image.
            None for an unreadable image or a model of format 1.
        person: Whether an out-of-distribution image appears to show a face. None if that was not checked.
        probabilities: The model's output `[classes]`, in the order of `Classifier.classes`.
        tags: In multi-label classification, the tags that reach their thresholds, most probable first.
        value: In regression, the predicted value.
        interval: In regression, the 90% prediction interval.
        unsure: Whether the model abstains, because `probability` is below its threshold. None if it has none.
        heat_map: The file that `predict(explain=...)` wrote.
        sorted_into: The copies or symlinks that `predict(sort_into=...)` created.
    """

    path: Path | None
    top: list[tuple[str, float]]
    error: str | None = None
    unfamiliar_score: float | None = None
    person: bool | None = None
    probabilities: np.ndarray | None = field(default=None, compare=False, repr=False)
    tags: list[str] | None = None
    value: float | None = None
    interval: tuple[float, float] | None = None
    unsure: bool | None = None
    heat_map: Path | None = None
    sorted_into: list[Path] | None = None

    @property
    def label(self) -> str | None:
        """The most probable class, or None if `top` is empty."""
        return self.top[0][0] if self.top else None

    @property
    def probability(self) -> float | None:
        """The probability of `label`, or None if `top` is empty."""
        return self.top[0][1] if self.top else None

    @property
    def unfamiliar(self) -> bool | None:
        """Whether the image is out of distribution, and so probably of none of the classes."""
        return None if self.unfamiliar_score is None else self.unfamiliar_score > 0

    def format_output(self, name: str) -> str:
        """Return the prediction as text, given the display `name` of its class, tags or value."""
        if self.tags is not None or self.value is not None:
            return f"unfamiliar ({name})" if self.unfamiliar else name
        if self.unfamiliar:
            face_note = ", perhaps a person" if self.person else ""
            return f"unfamiliar{face_note} (nearest: {name})"
        return f"unsure (best guess: {name})" if self.unsure else name

    def to_document(self) -> dict[str, object]:
        """Return the prediction as a JSON-serialisable dict. Optional keys are omitted if they are None."""
        optional_fields = {
            "tags": self.tags,
            "value": self.value,
            "interval": self.interval,
            "heat_map": self.heat_map and str(self.heat_map),
            "sorted_into": None if self.sorted_into is None else list(map(str, self.sorted_into)),
        }
        return {
            "path": self.path and str(self.path),
            "label": self.label,
            "probability": self.probability,
            "unsure": self.unsure,
            "unfamiliar": self.unfamiliar,
            "unfamiliar_score": self.unfamiliar_score,
            "person": self.person,
            **{key: value for key, value in optional_fields.items() if value is not None},
            "top": [{"label": label, "probability": probability} for label, probability in self.top],
            "error": self.error,
        }


@dataclass(frozen=True, eq=False)
class Explanation:
    """A prediction with its saliency map.

    Attributes:
        prediction: The image's prediction.
        photo: The image, upright, with a longer side of 224 to 512 pixels. None if it was unreadable.
        heat: The saliency, float32 `[height, width]` of `photo`. It is 1 where the image contributes most to
            the prediction, and 0 where it contributes the average. None if the image was unreadable.
    """

    prediction: Prediction
    photo: Image.Image | None = None
    heat: np.ndarray | None = field(default=None, repr=False)

    @property
    def picture(self) -> Image.Image | None:
        """`photo` with `heat` drawn over it, or None if the image was unreadable."""
        return None if self.photo is None or self.heat is None else overlay_saliency(self.photo, self.heat)
