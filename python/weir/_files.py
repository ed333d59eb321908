"""The library's hook for Parquet and Arrow files. PyArrow is loaded when it is first called."""

from collections.abc import Callable
from typing import Any

from . import _streams
from ._library import ffi, lib


def _attempt(action: Callable[[Any], None], error: Any) -> int:
    try:
        from . import _pyarrow_files

        action(_pyarrow_files)
    except BaseException as failure:
        if isinstance(failure, ImportError):
            status = lib.WEIR_NOT_BUILT
            failure = ImportError(f"it needs PyArrow: {failure} (pip install pyarrow)")
        elif isinstance(failure, MemoryError) or getattr(failure, "errno", None):
            status = lib.WEIR_SYSTEM
        else:
            status = lib.WEIR_BAD_INPUT
        lib.weir_fail(error, status, b"%s", ffi.new("char[]", _streams.one_line(failure)))
        error.system_error = getattr(failure, "errno", None) or 0
        return int(status)
    return int(lib.WEIR_OK)


def _read(_: object, request: Any, stream: Any, error: Any) -> int:
    def read(files: Any) -> None:
        columns = None
        if request.columns:
            columns = {ffi.string(request.columns[i]).decode() for i in range(request.column_count)}
        opener = files.read_parquet if request.format == lib.WEIR_FILE_PARQUET else files.read_arrow
        schema, batches = opener(ffi.string(request.path), columns, request.batch_rows)
        _streams.feed(stream, schema, lambda: next(batches, None))

    return _attempt(read, error)


def _write(_: object, stream: Any, file_format: int, output: Any, error: Any) -> int:
    def put(data: bytes) -> None:
        if lib.weir_output_text(output, ffi.from_buffer(data), len(data), ffi.NULL):
            raise OSError("cannot write")  # the output knows why

    def write(files: Any) -> None:
        writer = files.write_parquet if file_format == lib.WEIR_FILE_PARQUET else files.write_arrow
        with _streams.reader(stream) as batches:
            files.write(writer, batches, put)

    return _attempt(write, error)


_TYPES = {name: field.type for name, field in ffi.typeof("weir_arrow_files").fields}
_CALLS = {
    "read": ffi.callback(_TYPES["read"], _read),
    "write": ffi.callback(_TYPES["write"], _write),
}
HOOK = ffi.new("weir_arrow_files *", _CALLS)
