"""A mypy plugin: `Record.but` takes the keywords of its record's constructor, and no others."""

from mypy.nodes import ARG_NAMED_OPT, ARG_STAR2
from mypy.plugin import Plugin
from mypy.typeops import type_object_type
from mypy.types import CallableType, Instance, get_proper_type


def _with_fields(context):
    signature, record = context.default_signature, context.type
    if ARG_STAR2 in getattr(context.context, "arg_kinds", ()):  # such names are checked when it runs
        return signature
    if not isinstance(record, Instance) or not record.type.has_base("greenroom.core.observation.Record"):
        return signature
    constructor = get_proper_type(type_object_type(record.type, context.api.named_type))
    if not isinstance(constructor, CallableType):
        return signature
    kinds = [ARG_NAMED_OPT] * len(constructor.arg_names)
    return signature.copy_modified(arg_types=constructor.arg_types, arg_kinds=kinds, arg_names=constructor.arg_names)


class RecordsPlugin(Plugin):
    def get_method_signature_hook(self, fullname):
        return _with_fields if fullname.endswith(".but") else None


def plugin(version):
    return RecordsPlugin
