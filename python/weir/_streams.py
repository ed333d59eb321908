"""Arrow's C streams: one that Python feeds, and those that Python objects give and take."""

import errno
from collections.abc import Callable
from typing import Any

from ._library import address, ffi

# By the address of each, until its stream is released.
_feeders: dict[int, "_Feeder"] = {}


class _Feeder:
    def __init__(self, schema: Any, next_batch: Callable[[], Any]) -> None:
        self.schema, self.next_batch = schema, next_batch
        self.failure = ffi.NULL

    def attempt(self, action: Callable[[], object]) -> int:
        try:
            action()
        except BaseException as failure:
            self.failure = ffi.new("char[]", one_line(failure))
            return errno.EIO
        return 0

    def give_batch(self, array: Any) -> None:
        array.release = ffi.NULL  # which marks the end
        batch = self.next_batch()
        if batch is None:
            return
        if not batch.schema.equals(self.schema):  # or the reader would misread its buffers
            raise ValueError("a batch has other columns or types than its stream declared")
        batch._export_to_c(address(array))


def one_line(failure: BaseException) -> bytes:
    return " ".join((str(failure) or type(failure).__name__).split()).encode(errors="replace")


def _get_schema(stream: Any, schema: Any) -> int:
    feeder = _feeders[address(stream.private_data)]
    return feeder.attempt(lambda: feeder.schema._export_to_c(address(schema)))


def _get_next(stream: Any, array: Any) -> int:
    feeder = _feeders[address(stream.private_data)]
    return feeder.attempt(lambda: feeder.give_batch(array))


def _get_last_error(stream: Any) -> Any:
    return _feeders[address(stream.private_data)].failure


def _release(stream: Any) -> None:
    del _feeders[address(stream.private_data)]
    stream.release = ffi.NULL


_CALLS = {
    name: ffi.callback(field.type, function)
    for (name, field), function in zip(
        ffi.typeof("struct ArrowArrayStream").fields,
        (_get_schema, _get_next, _get_last_error, _release),
        strict=False,
    )
}


def feed(stream: Any, schema: Any, next_batch: Callable[[], Any]) -> None:
    """Fills a C stream with batches, up to the first None. PyArrow's own would do, but that it
    gives a whole traceback as the message of a failure."""
    feeder = _Feeder(schema, next_batch)
    _feeders[id(feeder)] = feeder
    stream[0] = {**_CALLS, "private_data": ffi.cast("void *", id(feeder))}


def take(stream: Any, producer: Any) -> None:
    """Moves the stream of an object with __arrow_c_stream__ into a C stream."""
    import ctypes

    unwrap = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    capsule = producer.__arrow_c_stream__()
    theirs = ffi.cast("struct ArrowArrayStream *", unwrap(capsule, b"arrow_array_stream"))
    stream[0] = theirs[0]
    theirs.release = ffi.NULL


def release(stream: Any) -> None:
    if stream.release:
        stream.release(stream)


def new() -> Any:
    """An empty C stream, which is released when it is collected."""
    return ffi.gc(ffi.new("struct ArrowArrayStream *"), release)


def reader(stream: Any) -> Any:
    """Moves a C stream into a pyarrow.RecordBatchReader."""
    import pyarrow as pa

    return pa.RecordBatchReader._import_from_c(address(stream))
