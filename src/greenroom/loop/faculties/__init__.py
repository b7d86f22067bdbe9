"""The built-in faculties. Every subclass of `Faculty` that a module here defines is one."""

import importlib
import pkgutil

from greenroom.loop.faculty import Faculty


def built_in() -> list[type[Faculty]]:
    modules = [importlib.import_module(f"{__name__}.{found.name}") for found in pkgutil.iter_modules(__path__)]
    return [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Faculty) and value.__module__ == module.__name__
    ]
