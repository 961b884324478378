"""Warns of `@cold` functions with effects, which a cache hit would skip."""

from __future__ import annotations

from harness.eml.syntax import tree
from harness.eml.syntax.diagnostics import Diagnostic

_EFFECTFUL = frozenset(
    {"print", "input", "open", "read", "write", "exec", "eval", "exit", "quit", "breakpoint"}
    | {"time", "sleep", "now", "today", "monotonic", "perf_counter", "temporal_wait", "run_temporal"}
    | {"random", "randint", "randrange", "uniform", "choice", "shuffle", "sample", "urandom"}
)


def side_effects(module: tree.Module) -> list[Diagnostic]:
    statements = list(tree.statements_in(module.body, nested_scopes=True))
    methods = {member for node in statements if isinstance(node, tree.Class) for member in node.body}
    functions = [node for node in statements if isinstance(node, tree.Function) and node not in methods]
    defined = {function.name.text for function in functions}
    reasons: dict[tree.Function, str] = {}
    callers: dict[str, list[tree.Function]] = {}
    for function in functions:
        for statement in tree.statements_in(function.body, nested_scopes=False):
            if isinstance(statement, tree.Output):
                reasons.setdefault(function, "prints")
            for node in tree.expressions_in(statement.operands):
                if isinstance(node, tree.Call):
                    callee = node.parts[0]
                    if isinstance(callee, tree.Attribute):
                        reasons.setdefault(function, f'calls the attribute "{callee.text}"')
                    elif callee.text in defined:
                        callers.setdefault(callee.text, []).append(function)
                    elif callee.text in _EFFECTFUL:
                        reasons.setdefault(function, f'calls "{callee.text}"')
    pending = [function for function in functions if function.hot or function in reasons]
    while pending:
        reached = pending.pop()
        for caller in callers.pop(reached.name.text, []):
            reasons.setdefault(caller, f'calls "{reached.name.text}", which is {"hot" if reached.hot else "impure"}')
            pending.append(caller)
    return [
        Diagnostic(
            module.source,
            function.name.pos,
            "W_COLD_SIDE_EFFECT",
            f'"{function.name.text}" is @cold but {reasons[function]}; a cache hit skips that',
        )
        for function in functions
        if function in reasons and any(decorator.name == "cold" for decorator in function.decorators)
    ]
