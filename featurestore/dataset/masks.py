"""Detecting segmentation masks among the images. A name is not sufficient, since `mask` may be a class."""

import math
import re
from collections import Counter, defaultdict
from pathlib import Path

from featurestore.base.progress import Progress
from featurestore.images.find import escape_path
from featurestore.images.probe import estimate_colour_count, sample_image_files

_MASK_KEYWORD = r"(?:mask|seg|segmentation|gt|ground[ _-]?truth|annotation|trimap|label)s?"
_MASK_DIRECTORY_PATTERN = re.compile(rf"(?:.*[ _-])?{_MASK_KEYWORD}(?:[ _-].*|class|object)?", re.IGNORECASE)
_MASK_FILE_PATTERN = re.compile(rf"(.+)[ _.-]{_MASK_KEYWORD}(?:[ _-]?\d{{1,2}})?\.\w+", re.IGNORECASE)
_IMAGE_DIRECTORY_PATTERN = re.compile(r"(jpeg)?(image|img)s?", re.IGNORECASE)
_MAX_MASK_COLOUR_COUNT = 8


def exclude_masks(paths: list[str], data_directory: Path, progress: Progress) -> list[str]:
    """Return `paths` without the masks, and warn if there were any."""
    masks = _find_named_masks(paths, data_directory)
    masks |= _find_same_stem_masks([path for path in paths if path not in masks], data_directory)
    if masks:
        progress.notice(
            f"Excluded as segmentation masks: {len(masks)} files, such as {escape_path(min(masks))}."
        )
    return [path for path in paths if path not in masks]


def _find_same_stem_masks(paths: list[str], data_directory: Path) -> set[str]:
    """Return files such as `x.png` beside `x.jpg`, if one extension has far fewer colours than another."""
    stem_counts = Counter(path.rpartition(".")[0] for path in paths)
    if len(stem_counts) == len(paths):
        return set()
    paths_by_extension = defaultdict(list)
    for path in paths:
        stem, _, extension = path.rpartition(".")
        if stem and stem_counts[stem] > 1:
            paths_by_extension[extension.lower()].append(path)
    groups = [
        (members, estimate_colour_count(sample_image_files(data_directory, members)))
        for members in paths_by_extension.values()
    ]
    max_colour_count = max((count for _, count in groups if math.isfinite(count)), default=0)
    limit = min(_MAX_MASK_COLOUR_COUNT, max_colour_count / 2)
    return {path for members, count in groups if count <= limit for path in members}


def _find_named_masks(paths: list[str], data_directory: Path) -> set[str]:
    """Return files named like masks that are beside an `images/`, or have far fewer colours than the rest."""
    candidates, confirmed_directories = _find_mask_candidates(paths)
    candidate_paths = {path for members in candidates.values() for path in members}
    if not candidate_paths:
        return set()
    other_paths = [path for path in paths if path not in candidate_paths]
    if not other_paths:
        return set()
    if confirmed_directories >= candidates.keys():
        return candidate_paths
    limit = min(
        _MAX_MASK_COLOUR_COUNT, estimate_colour_count(sample_image_files(data_directory, other_paths)) / 2
    )
    masks = set()
    for directory, members in candidates.items():
        if (
            directory in confirmed_directories
            or estimate_colour_count(sample_image_files(data_directory, members)) <= limit
        ):
            masks.update(members)
    return masks


def _find_mask_candidates(paths: list[str]) -> tuple[dict[str, list[str]], set[str]]:
    """Return the paths named like masks, by mask directory, and the mask directories beside an `images/`.

    Files such as `1_mask.png` beside `1.png` are listed under the key "".
    """
    paths_by_directory = defaultdict(list)
    for path in paths:
        paths_by_directory[path.rpartition("/")[0]].append(path)
    candidates: dict[str, list[str]] = defaultdict(list)
    image_directory_parents = set()
    for directory, members in paths_by_directory.items():
        names = directory.split("/")
        for depth, name in enumerate(names):
            if _IMAGE_DIRECTORY_PATTERN.fullmatch(name):
                image_directory_parents.add("/".join(names[:depth]))
        if depths := [depth for depth, name in enumerate(names) if _MASK_DIRECTORY_PATTERN.fullmatch(name)]:
            candidates["/".join(names[: depths[-1] + 1])] += members
    confirmed_directories = {
        name for name in candidates if name.rpartition("/")[0] in image_directory_parents
    }
    suffixed_files = [
        (path, match[1])
        for path in filter(_may_have_mask_suffix, paths)
        if (match := _MASK_FILE_PATTERN.fullmatch(path))
    ]
    if suffixed_files:
        stems = {path.rpartition(".")[0] for path in paths}
        candidates[""] = [path for path, stem in suffixed_files if stem in stems]
    return {name: members for name, members in candidates.items() if members}, confirmed_directories


def _may_have_mask_suffix(path: str) -> bool:
    """A fast prefilter for `_MASK_FILE_PATTERN`: a mask's stem ends in a keyword and at most two digits."""
    return not path.rpartition(".")[0][-3:].isdigit()
