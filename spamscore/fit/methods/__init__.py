"""The methods by name. Importing this does not import numpy."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spamscore.fit.fitted import Method

DEFAULT_METHOD = "weighed"
METHODS = (DEFAULT_METHOD, "bernoulli", "multinomial", "logistic", "noisy-or")
EVERY_METHOD = "all"  # for `evaluate`


def method_named(name: str) -> Method:
    method: Method = import_module(f"spamscore.fit.methods.{name.replace('-', '_')}").fit
    return method
