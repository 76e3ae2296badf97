"""
## What it finds

A file that cannot be opened, decoded or parsed, or that is past one of symlint's limits. The
message gives the cause, and the run goes on with the other files.

## Why it matters

No rule has looked at the file, so a clean run would say nothing about it. For that reason this
rule stays on under `--select`. Turn it off with `ignore` or `per-file-ignores`, or `exclude` the
file.

## Example

```python
def halve(count:
    return count // 2
```

## Use instead

```python
def halve(count):
    return count // 2
```
"""
