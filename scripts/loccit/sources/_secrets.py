"""Masking keys, tokens and passwords before any text is shown or stored."""

import re

MASK = "[REDACTED:secret]"
_ASSIGNED = re.compile(r"""(?i)((?:password|secret|api_?key|token)["']?[ \t]*[:=][ \t]*["'])[^\s"']+""")


def mask_secrets(text: str) -> str:
    """`text` with each secret replaced by `MASK`, on the same lines."""
    return _ASSIGNED.sub(lambda match: match[1] + MASK, text)
