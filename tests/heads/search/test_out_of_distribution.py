import numpy as np
import pytest

from featurestore import read_features
from heads.search.out_of_distribution import fit_out_of_distribution_detector
from tests.heads.synthetic_features import make_blobs, make_examples, make_features


@pytest.mark.parametrize(("validation_size", "cross_validate"), [(2000, False), (20, True)])
def test_false_positive_rate_is_two_percent_and_independent_of_the_test_split(
    validation_size, cross_validate
):
    y = np.arange(9000) % 10
    splits = np.repeat(["train", "valid", "test"], [2000, validation_size, 7000 - validation_size])
    x = make_blobs(y, 60, 1) + 2
    detector = fit_out_of_distribution_detector(
        make_examples(make_features({"a": x}, y, splits)), cross_validate
    )
    assert (detector.compute_scores({"a": x[splits == "test"]}) > 0).mean() == pytest.approx(0.02, abs=0.008)
    assert (detector.compute_scores({"a": make_blobs(y, 60, 1, seed=1) + 2}) > 0).mean() > 0.95
    other_detector = fit_out_of_distribution_detector(
        make_examples(make_features({"a": np.where((splits == "test")[:, None], -x, x)}, y, splits)),
        cross_validate,
    )
    np.testing.assert_array_equal(other_detector.compute_scores({"a": x}), detector.compute_scores({"a": x}))


@pytest.mark.slow
@pytest.mark.parametrize("backbone", ["efficientnet-b0", "resnet50"])
def test_detector_fitted_on_flowers_flags_dogs(backbone, shared):
    flowers, dogs = (
        read_features(shared / "data/features" / name, [backbone]) for name in ("flowers", "dogs")
    )
    detector = fit_out_of_distribution_detector(make_examples(flowers), cross_validate=False)
    is_test = [image.split == "test" for image in flowers.photos]
    assert (detector.compute_scores(dogs.arrays) > 0).mean() > 0.95
    assert (detector.compute_scores(flowers.arrays)[is_test] > 0).mean() < 0.04
