"""Recipes: ways to learn an encoder. Each module's `fit` returns a `dtc.recipes.base.Model`."""

from importlib import import_module
from types import ModuleType

from dtc.errors import InputError

RECIPES = ("multiscale", "paper", "transient")
LIKENESSES = (
    "auto",
    "overall",
    "curve",
    "pattern",
    "level",
    "changes",
    "recurring",
    "cycle",
    "period",
    "samples",
)
METRIC_NAMES = ("ACF", "CID", "COR", "EUCL")


def recipe_module(name: str) -> ModuleType:
    """Imported by name, so that a job loads, and is rerun for, its own recipe alone."""
    if name not in RECIPES:
        raise InputError(f"unknown recipe {name!r}: choose from {', '.join(RECIPES)}")
    return import_module(f"dtc.recipes.{name}.recipe")
