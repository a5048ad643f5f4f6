"""The recordings that tests ask for by name.

Each takes an empty Recording and keyword arguments, and fills it. One that knows what perf
should make of its samples returns that, as rows in time order.
They stand in this folder's modules, by topic.
"""

import importlib
import pkgutil


def __getattr__(name):
    modules = [found.name for found in pkgutil.iter_modules(__path__)]
    if name in modules:
        return importlib.import_module(f"{__name__}.{name}")
    for module_name in sorted(modules, key=lambda module: module != "general"):
        module = importlib.import_module(f"{__name__}.{module_name}")
        if hasattr(module, name):
            return getattr(module, name)
    raise AttributeError(f"there is no scenario {name}")
