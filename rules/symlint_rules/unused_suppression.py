"""
## What it finds

A `# symlint: ignore[...]` comment, or one rule in it, that hides no finding. That includes a rule
that does not exist and a comment that names no rule. Beside a finding it also includes a near miss,
such as `# symlint: disable=SYM101`.

Only the rules that ran are judged: under `--select SYM101,SYM901` a comment for SYM102 is left
alone. So is any comment in a file whose check met a broken or missing import. To keep a comment
that is needed only in some environments, add `SYM901` to its list.

## Why it matters

A stale comment tells the reader of a fault that is gone, and hides the next one on that statement.

## Example

```python
def halve(count: int) -> int:
    return count // 2  # symlint: ignore[SYM101]
```

## Use instead

```python
def halve(count: int) -> int:
    return count // 2
```

## Fix safety

The fix is safe. It removes the unused rule or, when none is left, the comment with its reason.
Other tools' comments on the line stay. It is unsafe if the reason may go on in the next line.

There is no fix if the check could not read a package that it looked for, or had no profile. Nor is
there one for a comment that is misspelt or stands beside another finding, and the statement that
it seems meant for is not fixed either.
"""
