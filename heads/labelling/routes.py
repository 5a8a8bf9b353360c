"""The routes of the labelling page's API: each one's request body, and the method that it calls."""

from collections.abc import Sequence
from typing import Annotated, Literal

import msgspec

from heads.labelling.annotation_change import AnnotationChange
from heads.labelling.api import LabellingApi
from heads.labelling.class_names import MAX_CLASS_NAME_LENGTH
from heads.labelling.documents import Document

_Offset = Annotated[int, msgspec.Meta(ge=0)]


class _Request(msgspec.Struct, kw_only=True):
    """A request body, whose fields are its JSON keys."""

    tag: str = ""  # For multi-label data, the tag that the browser tab is labelling.

    def list_image_indices(self) -> Sequence[int | None]:
        """Return the image indices in the request, for validation. An omitted one is None."""
        return ()

    def call_api(self, api: LabellingApi) -> Document:
        """Return the response body."""
        raise NotImplementedError


class _GetInitialState(_Request):
    def call_api(self, api: LabellingApi) -> Document:
        return api.get_initial_state()


class _GetState(_Request):
    def call_api(self, api: LabellingApi) -> Document:
        return api.get_state()


class _EstimateAccuracy(_Request):
    def call_api(self, api: LabellingApi) -> Document:
        return api.estimate_accuracy()


class _SelectBatch(_Request):
    prefer_random: bool = False

    def call_api(self, api: LabellingApi) -> Document:
        return api.select_batch(self.prefer_random)


class _ListImages(_Request):
    label: str = ""
    status: Literal["", "none", "exclude", "skip", "unlabelled"] = ""
    offset: _Offset = 0

    def call_api(self, api: LabellingApi) -> Document:
        return api.list_images(self.label, self.status, self.offset)


class _SearchImages(_Request):
    text: Annotated[str, msgspec.Meta(max_length=MAX_CLASS_NAME_LENGTH)] = ""
    image_index: int | None = None
    offset: _Offset = 0

    def list_image_indices(self) -> Sequence[int | None]:
        return [self.image_index]

    def call_api(self, api: LabellingApi) -> Document:
        return api.search_images(self.text, self.image_index, self.offset)


class _FindNeighbours(_Request):
    image_index: int

    def list_image_indices(self) -> Sequence[int | None]:
        return [self.image_index]

    def call_api(self, api: LabellingApi) -> Document:
        return api.find_neighbours(self.image_index)


class _Change(msgspec.Struct):
    """The JSON form of an `AnnotationChange`."""

    image_index: int
    action: Literal["label", "none", "exclude", "skip", "keep"]
    label: str = ""
    expected_version: str = ""
    paired_index: int | None = None


class _SaveAnnotations(_Request):
    changes: list[_Change]
    selection_method: Literal["chosen", "random", "review", ""]

    def list_image_indices(self) -> Sequence[int | None]:
        return [index for change in self.changes for index in (change.image_index, change.paired_index)]

    def call_api(self, api: LabellingApi) -> Document:
        changes = [
            AnnotationChange(
                image_index=change.image_index,
                action=change.action,
                label=change.label,
                expected_version=change.expected_version,
                paired_index=change.paired_index,
            )
            for change in self.changes
        ]
        return api.save_annotations(changes, self.selection_method)


class _UndoEdit(_Request):
    undo_key: str
    image_indices: list[int] = []

    def list_image_indices(self) -> Sequence[int | None]:
        return self.image_indices

    def call_api(self, api: LabellingApi) -> Document:
        return api.undo_edit(self.undo_key, self.image_indices)


class _AddClasses(_Request):
    names: list[str]

    def call_api(self, api: LabellingApi) -> Document:
        return api.add_classes(self.names)


class _RenameClass(_Request):
    old_name: str
    new_name: str

    def call_api(self, api: LabellingApi) -> Document:
        return api.rename_class(self.old_name, self.new_name)


class _ListFindings(_Request):
    kind: str = ""
    after_number: int = -1
    rerun_audit: bool = False

    def call_api(self, api: LabellingApi) -> Document:
        return api.list_findings(self.kind, self.after_number, self.rerun_audit)


REQUEST_TYPE_BY_ROUTE: dict[str, type[_Request]] = {
    "get-initial-state": _GetInitialState,
    "get-state": _GetState,
    "estimate-accuracy": _EstimateAccuracy,
    "select-batch": _SelectBatch,
    "list-images": _ListImages,
    "search-images": _SearchImages,
    "find-neighbours": _FindNeighbours,
    "save-annotations": _SaveAnnotations,
    "undo-edit": _UndoEdit,
    "add-classes": _AddClasses,
    "rename-class": _RenameClass,
    "list-findings": _ListFindings,
}


def dispatch_request(api: LabellingApi, route: str, body: bytes) -> Document:
    """Validate the JSON `body` of a request to `route`, and return the response of `api`.

    Raises:
        msgspec.MsgspecError: If `body` is invalid, or has an image index that is out of range.
        CocktailError: If `api` rejects the request.
    """
    request = msgspec.json.decode(body, type=REQUEST_TYPE_BY_ROUTE[route])
    image_count = len(api.collection.images)
    for index in request.list_image_indices():
        if index is not None and not 0 <= index < image_count:
            raise msgspec.ValidationError(f"An image index must be from 0 to {image_count - 1}, got {index}.")
    with api.lock:
        api.select_tag(request.tag)
        return request.call_api(api)
