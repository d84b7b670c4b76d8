"""The engine tells errors apart by how they start, so a converter's must start with the cause."""

import re
from typing import Any


def with_errors_reworded(pattern: str, replacement: str, function: Any, *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        error.args = tuple(
            re.sub(pattern, replacement, each) if isinstance(each, str) else each
            for each in error.args
        )
        raise
