"""Write scikit-learn's 1,797 handwritten digits as class directories: `python examples/digits.py DIR`.

They are the test set of UCI's "Optical Recognition of Handwritten Digits" (Alpaydin and Kaynak, 1998).
One image of each digit is held out in DIR/new, and the rest go to DIR/digits.
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image
from sklearn.datasets import load_digits


def write_digits(output_directory: Path) -> None:
    """Write the training images and the held-out images under `output_directory`."""
    digits = load_digits()
    last_index_by_label = {label: index for index, label in enumerate(digits.target)}
    for index, (pixels, label) in enumerate(zip(digits.images, digits.target, strict=True)):
        is_held_out = index == last_index_by_label[label]
        file = output_directory / (f"new/{label}.png" if is_held_out else f"digits/{label}/{index:04}.png")
        file.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(np.rint(255 - pixels * 255 / 16).astype(np.uint8)).save(file)


if __name__ == "__main__":
    write_digits(Path(sys.argv[1]))
