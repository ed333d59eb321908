"""A weir_context, and the one way in which the package calls into it.

A long call runs on a thread of its own, while the caller's waits in Python. So the caller's thread
is free to take Ctrl-C, show progress and warn, and no signal handler ever runs inside the library.
"""

import collections
import contextlib
import logging
import os
import queue
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import Any

from . import _files, _messages, _options
from ._library import Memory, ffi, lib, text
from ._progress import Progress

_log = logging.getLogger("weir")


class Context:
    """Calls on it take turns. The Handles made from it keep it open."""

    def __init__(self, settings: _options.Keywords, inputs: list[str]) -> None:
        self.inputs = inputs  # the files and folders that its graph comes from
        os.environ.setdefault("POCL_SIGFPE_HANDLER", "0")  # or that driver takes the signal
        self.said: collections.deque[str] = collections.deque(maxlen=20)  # for a report
        self._quiet = _options.truth("quiet", settings.get("quiet", False))
        self._verbose = settings.get("verbose", False)
        self._process = os.getpid()
        self._turn = threading.Lock()
        self._holder: int | None = None
        self._unwanted: collections.deque[tuple[Any, Any]] = collections.deque()
        # What the library's threads have for the caller's: a kind, and what goes with it.
        news: queue.SimpleQueue[tuple[str, Any]] = queue.SimpleQueue()
        self._news = news

        def on_progress(_: object, stage: Any, fraction: float) -> bool:
            news.put(("progress", (text(stage), fraction)))
            return False

        def teller(kind: str) -> Any:
            return ffi.callback(
                "void(void *, char *)", lambda _, line: news.put((kind, text(line)))
            )

        self._callbacks = (
            teller("note"),
            teller("warning"),
            ffi.callback("bool(void *, char *, double)", on_progress),
        )
        memory = Memory()
        options = _options.context_options(settings, memory)
        options.note, options.warning, options.progress = self._callbacks
        options.arrow_files = _files.HOOK
        made = ffi.new("weir_context **")
        self.call(lib.weir_context_create, options, made)
        self.pointer = made[0]
        weakref.finalize(self, _free_context, made[0], self._process).atexit = False

    @contextlib.contextmanager
    def _taking_turn(self) -> Iterator[None]:
        if os.getpid() != self._process:
            raise RuntimeError("a graph cannot be used after a fork: load it again in this process")
        if self._holder == threading.get_ident():
            raise RuntimeError("a graph cannot be used from inside a call on it")
        try:
            with self._turn:
                try:
                    self._holder = threading.get_ident()
                    yield
                finally:
                    self._holder = None
        finally:
            self._free_unwanted()

    def free(self, function: Any, pointer: Any) -> None:
        """Never waits, since the collector may call it on any thread, even inside a callback."""
        self._unwanted.append((function, pointer))
        self._free_unwanted()

    def _free_unwanted(self) -> None:
        while self._unwanted and os.getpid() == self._process and self._turn.acquire(False):
            try:
                while self._unwanted:
                    function, pointer = self._unwanted.popleft()
                    function(pointer)
            finally:
                self._turn.release()

    def call(self, function: Any, *arguments: object) -> None:
        """For a call that is over at once. It adds the weir_error, and raises a failure."""
        error = ffi.new("weir_error *")
        with self._taking_turn():
            status = function(*arguments, error)
        if status != lib.WEIR_OK:
            raise _messages.exception(status, error)

    def work(self, function: Any, *arguments: object) -> None:
        """The same for a call that may be long."""
        error = ffi.new("weir_error *")
        outcome: Future[int] = Future()
        warnings: list[str] = []

        def run() -> None:
            if outcome.set_running_or_notify_cancel():
                try:
                    outcome.set_result(function(*arguments, error))
                except BaseException as failure:
                    outcome.set_exception(failure)
                self._news.put(("wake", None))

        progress = Progress()
        with self._taking_turn():
            try:
                threading.Thread(target=run, name="weir").start()
                while not (outcome.done() and self._news.empty()):
                    self._attend(*self._news.get(), progress, warnings)
            finally:
                if not outcome.cancel() and not outcome.done():
                    self._stop(outcome)
                progress.clear()
        for warning in warnings:
            _messages.warn(warning)
        if outcome.result() != lib.WEIR_OK:
            raise _messages.exception(outcome.result(), error)

    def _attend(self, kind: str, news: Any, progress: Progress, warnings: list[str]) -> None:
        if kind == "errand":
            errand, answer = news
            answer.put(errand())
        elif kind == "progress" and not self._quiet:
            progress.show(*news)
        elif kind == "warning":
            warnings.append(news)
            self.said.append(f"warning: {_messages.with_keywords(news)}")
        elif kind == "note":
            self.said.append(_messages.with_keywords(news))
            _log.info("%s", _messages.with_keywords(news))
            if self._verbose:
                progress.clear()
                print(f"weir: {_messages.with_keywords(news)}", file=sys.stderr)

    def _stop(self, outcome: "Future[int]") -> None:
        """The call uses the caller's memory, so not even another Ctrl-C may leave it running."""
        lib.weir_cancel(self.pointer)
        while not (outcome.done() and self._news.empty()):
            with contextlib.suppress(BaseException):
                self._news.get()
        lib.weir_resume(self.pointer)

    def on_caller(self, errand: Callable[[], Any]) -> Any:
        """From inside `work`, runs the user's code on the thread that it was written for. If that
        raises an exception, `work` stops and raises it."""
        answer: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._news.put(("errand", (errand, answer)))
        while lib.weir_check_cancelled(self.pointer, ffi.NULL) == lib.WEIR_OK:
            with contextlib.suppress(queue.Empty):
                return answer.get(timeout=0.05)
        raise InterruptedError


def _free_context(pointer: Any, process: int) -> None:
    if os.getpid() == process:  # a forked child has none of its threads
        lib.weir_context_free(pointer)


class Handle:
    """Something of the library's, which a call puts at `place`. It is freed when it is collected,
    and always before its `parent`: the finalizer holds that, out of the collector's reach."""

    def __init__(self, kind: str, free: Any, parent: "Handle | Context") -> None:
        self.context: Context = parent if isinstance(parent, Context) else parent.context
        self.place = ffi.new(f"{kind} **")
        self.free = weakref.finalize(self, _free, self.context, free, self.place, parent)
        self.free.atexit = False

    @property
    def pointer(self) -> Any:
        return self.place[0]


def _free(context: Context, function: Any, place: Any, parent: object) -> None:
    if place[0]:
        context.free(function, place[0])
