"""usage: declare.py OUTPUT HEADER...

Writes the module from which cffi learns the library's structs and calls. It is made from the
headers, so that the package cannot disagree with them.
"""

import re
import sys
from pathlib import Path

import cffi

# cffi reads plain C, and no directive but the definition of an integer.
REWRITES = [
    (r"/\*.*?\*/|//[^\n]*", ""),
    (r"\\\n", ""),
    (r"#ifdef __cplusplus.*?#endif", ""),
    (r"__attribute__\(\((?:[^()]|\([^()]*\))*\)\)", ""),
    (r"^(#define \w+) \((-\d+)\)", r"\1 \2"),
    (r"^#(?!define \w+ -?\d+ *$)[^\n]*", ""),
]


def main(output: str, *headers: str) -> None:
    text = "".join(Path(header).read_text(encoding="utf-8") for header in headers)
    for pattern, replacement in REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.DOTALL | re.MULTILINE)
    ffi = cffi.FFI()
    ffi.cdef(text)
    ffi.set_source("weir._declarations", None, compiler_verbose=False)
    Path(output).unlink(missing_ok=True)  # or cffi would leave an equal file's old date
    ffi.emit_python_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
