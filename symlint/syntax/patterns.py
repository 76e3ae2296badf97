"""The patterns of `match`, as the tests that they make."""

import ast


def as_test(pattern: ast.pattern, subject: ast.expr) -> ast.expr | None:
    """The test of the subject's class or value that a pattern makes, as an expression."""
    test: ast.expr
    match pattern:
        case ast.MatchClass():
            callee = ast.copy_location(ast.Name("isinstance"), pattern)
            test = ast.Call(callee, [subject, pattern.cls], [])
        case ast.MatchValue(value):
            test = ast.Compare(subject, [ast.Eq()], [value])
        case ast.MatchAs(pattern=None):
            test = ast.Constant(True)
        case ast.MatchAs(pattern=ast.pattern() as inner):
            return as_test(inner, subject)
        case ast.MatchOr():
            tests = [found for part in pattern.patterns if (found := as_test(part, subject))]
            if len(tests) < len(pattern.patterns):
                return None
            test = ast.BoolOp(ast.Or(), tests)
        case _:
            return None
    return ast.copy_location(test, pattern)


def is_decided_by_class(pattern: ast.pattern) -> bool:
    if isinstance(pattern, ast.MatchClass):
        return not pattern.patterns and not pattern.kwd_patterns
    parts = [child for child in ast.iter_child_nodes(pattern) if isinstance(child, ast.pattern)]
    return all(map(is_decided_by_class, parts))
