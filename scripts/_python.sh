#!/bin/sh
# Print the path of a Python that can run Loccit, or say that there is none. _python.ps1 is its twin.

# Running a candidate is the only sure test: Windows has a `python3` that merely points to the Store.
probe='import os, sys; sys.version_info >= (3, 10) or sys.exit(1); sys.stdout.buffer.write(os.fsencode(sys.executable))'
is_mac=
[ -d /System/Library/CoreServices ] && is_mac=yes

try() {
    if found=$("$@" -I -S -c "$probe" </dev/null 2>/dev/null) && [ -n "$found" ]; then
        printf '%s\n' "$found"
        exit 0
    fi
}

try_file() {
    # Without the developer tools, macOS's own python3 opens a dialog. With them, it is too old.
    [ "$1" = /usr/bin/python3 ] && [ -n "$is_mac" ] && return
    [ -f "$1" ] && try "$1"
}

try_recorded() {
    [ -f "$1" ] && IFS= read -r recorded <"$1" && try_file "$recorded"
}

try_uv() {
    # The working folder may be someone else's, so nothing in it may choose the interpreter.
    [ -f "$1" ] && try_file "$(cd / && "$1" python find --system --no-project '>=3.10' </dev/null 2>/dev/null)"
}

try_plain_names() { try_file "$1/python3"; try_file "$1/python"; }
try_versions() { for file in "$1"/python3.[1-9][0-9]; do try_file "$file"; done; }
try_managers() { [ -f "$1/py.exe" ] && try "$1/py.exe" -3; try_uv "$1/uv"; }

in_each() {
    rest=$2:
    while [ -n "$rest" ]; do
        folder=${rest%%:*} rest=${rest#*:}
        # A relative entry would run a program from the working folder.
        case $folder in /*) "$1" "$folder" ;; esac
    done
}

if [ -n "$LOCCIT_PYTHON" ]; then
    try_file "$LOCCIT_PYTHON"
    echo "LOCCIT_PYTHON names no Python 3.10 or later. Set it to the full path of one, or unset it." >&2
    exit 2
fi
try_recorded "${0%_python.sh}.python"
# An app started from the Dock has a short PATH, so the usual folders follow it.
usual=$HOME/.local/bin
[ -n "$is_mac" ] && usual=$usual:/opt/homebrew/bin:/usr/local/bin
for folders in "$PATH" "$usual"; do
    for step in try_plain_names try_versions try_managers; do
        in_each "$step" "$folders"
    done
done
try_recorded "${LOCCIT_CACHE_DIR:-${LOCALAPPDATA:-${XDG_CACHE_HOME:-$HOME/.cache}}/loccit}/python"
echo "Loccit needs Python 3.10 or later, and found none. Install one from python.org or with" \
    "\`uv python install\`. If you have one, set LOCCIT_PYTHON to its full path." >&2
exit 2
