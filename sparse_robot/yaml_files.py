"""Reading the YAML that users type."""

import contextlib
import json
import re
from pathlib import Path
from typing import Any

import yaml

from sparse_robot.errors import UserError

MAX_BYTES = 2**18
MAX_DEPTH = 20
MAX_VALUES = 10_000


class _Loader(yaml.SafeLoader):
    """Refuses what plain YAML lets pass in silence: a key given twice, and aliases that multiply."""

    def construct_document(self, node: yaml.Node) -> Any:
        waiting, count = [(node, 0)], 0
        while waiting:
            child, depth = waiting.pop()
            count += 1
            if depth > MAX_DEPTH or count > MAX_VALUES:
                raise RecursionError
            if isinstance(child, yaml.MappingNode):
                keys = [key.value for key, _ in child.value]
                for index, (key, value) in enumerate(child.value[:MAX_VALUES]):
                    if not isinstance(key.value, str) or key.value in keys[:index]:
                        problem = f"{key.value} is given twice" if isinstance(key.value, str) else "a key is not a name"
                        raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                    waiting.append((value, depth + 1))
            elif isinstance(child, yaml.SequenceNode):
                waiting += [(value, depth + 1) for value in child.value]
        return super().construct_document(node)


def _construct_number(loader: _Loader, node: yaml.ScalarNode) -> int | float | str:
    """Decimal only. YAML 1.1 reads 010 as 8 and 1:30 as 90, and leaves 3e-4 a string."""
    for kind in (int, float):
        with contextlib.suppress(ValueError):
            return kind(node.value)
    return str(node.value)


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+]?[\d.]+[eE][-+]?\d+$"), list("-+.0123456789"))
for _tag in ("int", "float"):
    _Loader.add_constructor(f"tag:yaml.org,2002:{_tag}", _construct_number)


def parse(text: str, origin: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UserError(f"{origin}{line}: {error.problem}.") from error
    except (yaml.YAMLError, ValueError) as error:
        raise UserError(f"{origin} is not YAML in UTF-8: {str(error).splitlines()[0]}.") from error
    except RecursionError as error:
        raise UserError(f"{origin} is past the limit of {MAX_DEPTH} levels or {MAX_VALUES} values.") from error


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise UserError(f"{path} is larger than the limit of {MAX_BYTES >> 10} KiB.")
        return content.decode(json.detect_encoding(content))
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise UserError(f"{path} is not YAML in UTF-8: {error}.") from error


def read_mapping(path: Path) -> dict[str, Any]:
    values = parse(read_text(path), str(path))
    if not isinstance(values, dict | None):
        raise UserError(f"{path} should hold `key: value` lines, but holds {values!r:.60}.")
    return values or {}
