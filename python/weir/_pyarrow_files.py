"""Parquet and Arrow files through PyArrow, a batch at a time.

A reader gives a schema and an iterator of batches, which have only `columns` unless that is None.
"""

import collections
import itertools
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

Batches = tuple[Any, Iterator[Any]]

_READ_BYTES = 1 << 20  # of each column at a time, where PyArrow would read all that a group has
_FEW_COLUMNS = 8
_WRITES_BEHIND = 16
_FAILURES = (pa.ArrowException, OSError)


def read_parquet(path: bytes, columns: set[str] | None, rows: int) -> Batches:
    file = pq.ParquetFile(
        pa.OSFile(path), buffer_size=_READ_BYTES, pre_buffer=False, page_checksum_verification=True
    )
    fields = [field for field in file.schema_arrow if columns is None or field.name in columns]
    schema = pa.schema(fields, file.schema_arrow.metadata)

    def read(group: int, some: list[str]) -> Iterator[Any]:
        # An open column takes megabytes, and of many, weir wants only a first look.
        peeks = len(some) > _FEW_COLUMNS and len(set(some)) == len(some)
        if peeks and file.metadata.row_group(group).num_rows:
            yield pa.record_batch([next(read(group, [name]))[name] for name in some], schema=schema)
        every = file.iter_batches(rows, [group], some, use_threads=False)
        yield from itertools.islice(every, int(peeks), None)

    def culprit(group: int) -> str:
        for name in schema.names:
            try:
                for _ in read(group, [name]):
                    pass
            except _FAILURES:
                return f'column "{name}"'
        return "the file"

    def batches() -> Iterator[Any]:
        for group in range(file.num_row_groups):
            try:
                yield from read(group, schema.names)
            except _FAILURES as failure:
                where = f"{culprit(group)} in row group {group + 1}"
                raise ValueError(f"cannot read {where}: {failure}") from None

    return schema, batches()


def read_arrow(path: bytes, columns: set[str] | None, rows: int) -> Batches:
    """The file's own batches stand, whatever `rows` is."""
    file = pa.OSFile(path)
    is_stream = file.read(6) != b"ARROW1"

    def open_with(fields: list[int] | None) -> Any:
        file.seek(0)
        options = pa.ipc.IpcReadOptions(included_fields=fields, use_threads=False)
        return (pa.ipc.open_stream if is_stream else pa.ipc.open_file)(file, options=options)

    reader = open_with(None)
    if columns is not None:
        reader = open_with([i for i, name in enumerate(reader.schema.names) if name in columns])

    def batches() -> Iterator[Any]:
        for batch in (
            reader if is_stream else map(reader.get_batch, range(reader.num_record_batches))
        ):
            # PyArrow takes a file's offsets and lengths on trust, and so does the library.
            for name, column in zip(batch.schema.names, batch.columns, strict=True):
                try:
                    column.validate(full=True)
                except pa.ArrowException as failure:
                    raise ValueError(f'column "{name}" is damaged: {failure}') from None
            yield batch

    return reader.schema, batches()


def _shrinks(column: Any) -> bool:
    """Whether compression repays its time, as it does not for random ids or most ranks."""
    values = column.buffers()[-1]
    return values is not None and pa.compress(values, "snappy").size < 0.8 * values.size


def write_parquet(schema: Any, batches: Iterator[Any], file: Any) -> None:
    first = list(itertools.islice(batches, 1))
    compression = {
        name: "snappy" if first and _shrinks(first[0][name]) else "none" for name in schema.names
    }
    with pq.ParquetWriter(
        file,
        schema,
        compression=compression,
        use_dictionary=False,
        write_statistics=schema.names[:1],  # by which most results are in order
        write_page_checksum=True,
    ) as writer:
        for batch in itertools.chain(first, batches):
            writer.write_batch(batch)


def write_arrow(schema: Any, batches: Iterator[Any], file: Any) -> None:
    with pa.ipc.new_file(file, schema) as writer:
        for batch in batches:
            writer.write_batch(batch)


class _Sink:
    """A file for PyArrow, whose bytes are put on another thread, a few writes behind."""

    closed = False

    def __init__(self, put: Callable[[bytes], None], thread: Executor) -> None:
        self._put, self._thread = put, thread
        self._writes: collections.deque[Future[None]] = collections.deque()

    def write(self, data: bytes) -> None:
        self._writes.append(self._thread.submit(self._put, data))
        self.catch_up(_WRITES_BEHIND)

    def catch_up(self, behind: int) -> None:
        while len(self._writes) > behind:
            self._writes.popleft().result()

    def close(self) -> None:
        self.closed = True


def _ahead(batches: Iterator[Any], thread: Executor) -> Iterator[Any]:
    coming = thread.submit(next, batches, None)
    while (batch := coming.result()) is not None:
        coming = thread.submit(next, batches, None)
        yield batch


def write(writer: Callable[..., None], batches: Any, put: Callable[[bytes], None]) -> None:
    """Fetching batches, encoding them and putting the bytes each take a thread."""
    with ThreadPoolExecutor(1) as fetching, ThreadPoolExecutor(1) as putting:
        sink = _Sink(put, putting)
        writer(batches.schema, _ahead(batches, fetching), pa.PythonFile(sink, "w"))
        sink.catch_up(0)
