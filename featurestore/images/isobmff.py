"""The item properties of an AVIF or HEIF file, which are boxes as in ISO/IEC 23008-12."""

import io
from collections.abc import Iterator

_FULL_BOX_HEADER_BYTES = 4  # One byte of version, and three of flags.


def read_primary_properties(data: bytes) -> list[tuple[bytes, bytes]]:
    """Return the type and payload of each property of the primary image in the file `data`.

    Thumbnails, gain maps and alpha planes are other items, whose properties are not returned.
    """
    meta = dict(_iterate_boxes(_find_box(data, b"meta")[_FULL_BOX_HEADER_BYTES:]))
    primary_id = int.from_bytes(meta.get(b"pitm", b"")[_FULL_BOX_HEADER_BYTES:])
    item_properties = meta.get(b"iprp", b"")
    properties = dict(enumerate(_iterate_boxes(_find_box(item_properties, b"ipco")), start=1))
    return [
        properties[index]
        for box_type, payload in _iterate_boxes(item_properties)
        if box_type == b"ipma"
        for index in _read_property_indices(payload, primary_id)
        if index in properties
    ]


def _iterate_boxes(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Yield the type and payload of each box in `data`, until one has an invalid size."""
    offset = 0
    while offset + 8 <= len(data):
        size = int.from_bytes(data[offset : offset + 4])
        header_size = 8
        if size == 1:  # A 64-bit size follows the type.
            size = int.from_bytes(data[offset + 8 : offset + 16])
            header_size = 16
        elif size == 0:  # The box extends to the end.
            size = len(data) - offset
        if size < header_size:
            return
        yield data[offset + 4 : offset + 8], data[offset + header_size : offset + size]
        offset += size


def _find_box(data: bytes, box_type: bytes) -> bytes:
    """Return the payload of the first box of `box_type`, or b"" if there is none."""
    return next((payload for found_type, payload in _iterate_boxes(data) if found_type == box_type), b"")


def _read_property_indices(associations: bytes, item_id: int) -> list[int]:
    """Return the 1-based property indices that the payload of an `ipma` box gives `item_id`."""
    stream = io.BytesIO(associations)
    version = int.from_bytes(stream.read(1))
    flags = int.from_bytes(stream.read(3))
    id_size = 4 if version else 2
    index_size = 2 if flags & 1 else 1
    index_mask = 0x7FFF if flags & 1 else 0x7F  # The top bit marks a property as essential.
    stream.read(4)  # The entry count, which the payload's length implies.
    while entry_id := stream.read(id_size):
        index_count = int.from_bytes(stream.read(1))
        indices = [int.from_bytes(stream.read(index_size)) & index_mask for _ in range(index_count)]
        if int.from_bytes(entry_id) == item_id:
            return indices
    return []
