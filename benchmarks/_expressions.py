"""Finds every regular expression in the source, and derives from each the inputs that could make it slow."""

import ast
import builtins
import importlib
import os
import pkgutil
import re
import sys
import warnings
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from random import Random
from re import _compiler, _parser
from re import _constants as op

import greenroom
from greenroom.core.patterns import LazyPattern, lazy_pattern
from greenroom.gate.hostility import intent
from greenroom.gate.hostility import patterns as screen

CALLS = {"search", "match", "fullmatch", "findall", "finditer", "split", "sub", "subn"}
ANCHORED = {"match", "fullmatch"}
FAVOURITES = "a1 \n.-_A"
OTHERS = "/@#:=,\"'`*<>[]{}()\\~$%&!?é\u0301中😀\t\r\x00"
LONG = 1000
"""A repeat that may go on for so long is pumped."""


@dataclass(frozen=True)
class Expression:
    pattern: re.Pattern
    call: str
    """`match`, `fullmatch`, `search`, or `finditer` for all that go through a whole text."""

    def __call__(self, text):
        found = getattr(self.pattern, self.call)(text.encode() if isinstance(self.pattern.pattern, bytes) else text)
        return deque(found, maxlen=1) if self.call == "finditer" else found


def _expression(pattern, call):
    return Expression(pattern, call if call in (*ANCHORED, "search") else "finditer")


class _Names(dict):
    """A module's names. Any other, such as an argument, stands for a plain word."""

    def __missing__(self, name):
        return getattr(builtins, name, "word")


def _value(node, module):
    with suppress(Exception):
        return eval(compile(ast.Expression(node), "", "eval"), {}, _Names(vars(module), re=re))
    if isinstance(node, ast.JoinedStr):
        return "".join(part.value if isinstance(part, ast.Constant) else "word" for part in node.values)
    return None


def _in_calls(nodes, module):
    """Those handed to `re`, and compiled ones by the methods that are called on them."""
    for node in nodes:
        if not (isinstance(node, ast.Attribute | ast.Call)):
            continue
        called = node.func if isinstance(node, ast.Call) else node
        if isinstance(called, ast.Name) and called.id == lazy_pattern.__name__:
            called = ast.Attribute(ast.parse("re", mode="eval").body, "compile")
        if not (isinstance(called, ast.Attribute) and called.attr in (*CALLS, "compile")):
            continue
        owner = _value(called.value, module) if isinstance(called.value, ast.Name) else None
        owner = owner.compiled if isinstance(owner, LazyPattern) else owner
        if isinstance(owner, re.Pattern):
            yield node.lineno, owner, called.attr
        elif owner is re and isinstance(node, ast.Call) and node.args:
            rest = [_value(each, module) for each in (*node.args[1:], *(named.value for named in node.keywords))]
            flags = next((each for each in rest if isinstance(each, re.RegexFlag)), 0)
            if isinstance(source := _value(node.args[0], module), str | bytes):
                yield node.lineno, re.compile(source, flags), called.attr


def _raw_strings(nodes, module, lines):
    """These are patterns too, although some other code runs them. Pydantic's engine does not backtrack."""
    left = {id(each.value) for each in nodes if isinstance(each, ast.keyword) and each.arg == "pattern"}
    left |= {id(part) for each in nodes if isinstance(each, ast.JoinedStr) for part in each.values}
    for node in nodes:
        is_text = isinstance(node, ast.Constant | ast.JoinedStr) and id(node) not in left
        if is_text and lines[node.lineno - 1][node.col_offset :].startswith((b"r", b"fr")):
            with suppress(re.error, TypeError), warnings.catch_warnings(action="ignore"):
                yield node.lineno, re.compile(_value(node, module), re.IGNORECASE)


def _built_while_screening():
    found, compile_ = set(), screen.compiled
    for cached in (compile_, intent._cues):
        cached.cache_clear()

    def watch(frame, event, result):
        if event == "return" and frame.f_code is compile_.__wrapped__.__code__:
            found.add(result)

    sys.setprofile(watch)
    try:
        text = 'I say "so", and then sit down.'
        screen.evidence(text)
        intent.features(intent.passages(text)[0])
    finally:
        sys.setprofile(None)
    return sorted(found, key=lambda pattern: pattern.pattern)


def _unspaced(pattern):
    return "".join(os.fsdecode(pattern.pattern).split())


def expressions():
    """Each expression, with where it is written."""
    calls, places, loose = defaultdict(set), {}, []
    for info in pkgutil.walk_packages(greenroom.__path__, "greenroom."):
        path = Path(info.module_finder.find_spec(info.name).origin)
        source = path.read_bytes()
        if (
            not re.search(rb"""\bimport (?:re|lazy_pattern)\b|\b(?:r|rf|fr|rb)["']""", source)
            or path.stem == "__main__"
        ):
            continue
        module, nodes = importlib.import_module(info.name), [*ast.walk(ast.parse(source))]
        name = path.relative_to(greenroom.__path__[0])
        for line, pattern, call in _in_calls(nodes, module):
            calls[pattern] |= {call} - {"compile"}
            places.setdefault(pattern, f"{name}:{line}")
        loose += [(f"{name}:{line}", pattern) for line, pattern in _raw_strings(nodes, module, source.splitlines())]
    for pattern in _built_while_screening():
        places.setdefault(pattern, "gate/hostility/patterns.py, built")
    known = "".join(map(_unspaced, places))
    for place, pattern in loose:
        # The screen fills in the networks' names when it builds its patterns.
        if any(part not in known for part in _unspaced(pattern).split("<networks>")):  # or it is only a part of one
            places.setdefault(pattern, place)
    return {_expression(each, call): place for each, place in places.items() for call in calls[each] or {"finditer"}}


@cache
def _members(kind, value):
    """The characters worth trying that a class allows."""
    value = [*value] if kind is op.IN else value
    allows = _compiler.compile(_parser.SubPattern(_parser.State(), [(kind, value)]), re.UNICODE).fullmatch
    listed = value if kind is op.IN else ()
    named = [each if how is op.LITERAL else each[0] for how, each in listed if how in (op.LITERAL, op.RANGE)]
    return [each for each in (*FAVOURITES, *map(chr, named), *OTHERS) if allows(each)] or ["a"]


def _walk(nodes, before, favourite, random, pumps):
    """A text that the nodes match. Notes each long repeat in `pumps`, as what leads to it and what it repeats."""
    text = ""
    for kind, value in nodes:
        if kind is op.LITERAL:
            text += chr(value)
        elif kind in (op.IN, op.ANY, op.NOT_LITERAL):
            members = _members(kind, tuple(value) if kind is op.IN else value)
            text += favourite if favourite in members else random.choice(members[:4])
        elif kind is op.BRANCH:
            text += random.choice([_walk(each, before + text, favourite, random, pumps) for each in value[1]])
        elif kind in (op.SUBPATTERN, op.ATOMIC_GROUP):
            text += _walk(value[-1] if kind is op.SUBPATTERN else value, before + text, favourite, random, pumps)
        elif kind in (op.ASSERT, op.ASSERT_NOT):
            seen = _walk(value[1], before + text, favourite, random, pumps)
            text += seen if kind is op.ASSERT and value[0] < 0 else ""
        elif kind in (op.MAX_REPEAT, op.MIN_REPEAT, op.POSSESSIVE_REPEAT):
            least, most, body = value
            once = _walk(body, before + text, favourite, random, pumps)
            if most >= LONG and once:
                pumps[id(value), once] = before + text
            text += once * least
    return text


@dataclass(frozen=True, order=True)
class Pump:
    """An input of any length."""

    start: str
    unit: str
    end: str = "\x00"

    def __call__(self, length):
        return self.start + self.unit * (length // len(self.unit)) + self.end


def pumps_for(pattern, rounds=1):
    """For each long repeat: one run of it that fails at the end, and a run that holds many starts of the pattern."""
    tree, random, found = _parser.parse(pattern.pattern, pattern.flags), Random(0), set()
    written = [each for each in OTHERS if each in str(pattern.pattern)]
    for favourite in (*FAVOURITES, *written) * rounds:
        pumps = {}
        _walk(tree, "", favourite, random, pumps)
        for (_, unit), start in pumps.items():
            if favourite in unit or len(unit) > 1 or unit not in FAVOURITES:
                found |= {Pump(start, unit), Pump("", start + unit), Pump("", start or unit, "")}
                found |= {Pump(start, unit, "\n!a")} if len(unit) == 1 else set()
    return sorted(found)
