"""A plugin for NetworkX's own tests. It counts those that reached weir's library, since a test
also passes, or is expected to fail, if the backend declines it."""

import collections
from collections.abc import Generator
from typing import Any

import pytest

from weir._algorithms import Algorithm

_LEAST = 80
_outcomes: collections.Counter[str] = collections.Counter()
_runs: list[str] = []
_run = Algorithm.run


def _counted_run(self: Algorithm, *arguments: Any) -> Any:
    _runs.append(self.name)
    return _run(self, *arguments)


def pytest_configure() -> None:
    Algorithm.run = _counted_run  # type: ignore[method-assign, assignment]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: Any, call: Any) -> Generator[None, Any, Any]:
    report = yield
    if call.when == "call" and _runs:
        _outcomes["passed" if report.passed else "stopped later"] += 1
    _runs.clear()
    return report


def pytest_sessionfinish(session: Any) -> None:
    print(f"\ntests that ran an algorithm in weir: {dict(_outcomes)}")
    if _outcomes["passed"] < _LEAST:
        print(f"at least {_LEAST} should have passed")
        session.exitstatus = 1
