"""Options, from the fields of a dataclass."""

import copy
import dataclasses
import json
from collections.abc import Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from ._contract import pb

T = TypeVar("T")

JSON_TYPES = {bool: "boolean", int: "integer", float: "number", str: "string", list: "array", dict: "object"}


class OptionError(ValueError):
    """A mistake in one option, which the host shows with its line in the config. An ExceptionGroup gives several."""

    def __init__(self, option: str, message: str) -> None:
        super().__init__(f"{option}: {message}")
        self.option, self.message = option, message


def option(
    default: T,
    help: str,
    *,
    min: float | None = None,
    max: float | None = None,
    choices: Sequence[str] = (),
    path: bool | Literal["or-name"] = False,
    shared: bool = False,
) -> T:
    """Declares a bool, int, float, str, list or dict, which the host checks configs against.

    The host makes a path absolute; with "or-name", only one that exists or starts with a dot. A stage that sets
    none of its shared options takes those of another stage with its name.
    """
    described = {"help": help, "min": min, "max": max, "choices": choices, "shared": shared}
    described |= {"path": path is True, "path_or_name": path == "or-name"}
    return dataclasses.field(default_factory=lambda: copy.deepcopy(default), metadata={"option": (default, described)})


def describe_options(options: type[Any]) -> list[Any]:
    if not dataclasses.is_dataclass(options):
        raise TypeError(f"its options must be a dataclass; put @dataclass above {options!r}")
    hints, described = get_type_hints(options), []
    for field in dataclasses.fields(options):
        if not field.init:
            continue
        if "option" not in field.metadata:
            raise TypeError(f'declare the option {field.name} as option(DEFAULT, "What it does.")')
        hint = _required(hints[field.name])
        json_type = JSON_TYPES.get(get_origin(hint) or hint)
        if json_type is None:
            raise TypeError(f"the option {field.name} must be a bool, int, float, str, list or dict, not {hint}")
        default, rest = field.metadata["option"]
        default_json = "" if default is None else json.dumps(default)
        described.append(pb.Option(name=field.name, type=json_type, default_json=default_json, **rest))
    return described


def read_options(options: type[Any], text: str) -> Any:
    given: Mapping[str, Any] = json.loads(text or "{}") or {}
    hints = get_type_hints(options)
    return options(**{name: _checked(name, value, hints[name]) for name, value in given.items() if value is not None})


def find_problems(options: type[Any], text: str) -> list[Any]:
    problems = []
    try:
        read_options(options, text)
    except* ValueError as group:
        for error in group.exceptions:
            if isinstance(error, OptionError):
                problems.append(pb.Problem(option=error.option, message=error.message))
            else:
                problems.append(pb.Problem(message=str(error) or repr(error)))
    return problems


def _required(hint: Any) -> Any:
    """Gives X for X | None."""
    others = [each for each in get_args(hint) if each is not NoneType]
    return others[0] if get_origin(hint) in (Union, UnionType) and len(others) == 1 else hint


def _checked(name: str, value: Any, hint: Any) -> Any:
    """Checks what lists and dicts hold, which the host cannot, and makes a whole number a float where one is due."""
    required = _required(hint)
    kind, inner = get_origin(required) or required, get_args(required)
    if kind not in JSON_TYPES or (value is None and required is not hint):
        return value
    if kind is float and type(value) is int:
        return float(value)
    if type(value) is not kind:
        raise OptionError(name, f"it holds {json.dumps(value):.60} where a value of type {JSON_TYPES[kind]} is needed")
    if kind is list and inner:
        return [_checked(name, item, inner[0]) for item in value]
    if kind is dict and inner:
        return {key: _checked(name, item, inner[1]) for key, item in value.items()}
    return value
