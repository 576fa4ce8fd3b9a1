"""The SDK's classes for every endpoint, which load only if something asks for one. We never do.

Importing `openai` would build them all, in 13 MB and half of the time that it takes.
"""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType


def defer_sdk_types() -> None:
    """Once the SDK has been imported, this does nothing."""
    if "openai.types" not in sys.modules:
        types = _deferred("openai.types", find_spec("openai"))
        vars(types)["responses"] = _deferred("openai.types.responses", types.__spec__)


def _deferred(name: str, parent: ModuleSpec | None) -> ModuleType:
    """Python's LazyLoader would load the whole package as soon as one module in it is imported."""
    spec = PathFinder.find_spec(name, parent.submodule_search_locations if parent else None)
    assert spec and spec.loader
    package = sys.modules[name] = module_from_spec(spec)
    load = spec.loader.exec_module

    def load_for(attribute: str) -> object:
        del vars(package)["__getattr__"]
        load(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = load_for
    return package
