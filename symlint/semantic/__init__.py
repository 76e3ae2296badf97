"""The semantic model: modules, scopes, classes, types and inference. It knows no rule."""
