"""The `weir` that pip installs: the C command, which can now read and write Parquet."""

import os
import signal
import sys

from ._files import HOOK
from ._library import Memory, ffi, lib


def main() -> int:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # until the command takes it
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # PyArrow loads NumPy, which is not used
    memory = Memory()
    words = memory.new("char *[]", [*map(memory.string, sys.argv), ffi.NULL])
    return int(lib.weir_python_command(len(sys.argv), words, HOOK))
