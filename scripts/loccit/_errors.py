"""Errors meant for the user. Each message names the place, the cause and the fix."""


class LoccitError(Exception):
    """Printed to stderr without a traceback."""

    exit_code = 1


class RefusalError(LoccitError):
    """The input is usable, but a rule forbids what was asked."""


class InputError(LoccitError):
    """The input cannot be used."""

    exit_code = 2
