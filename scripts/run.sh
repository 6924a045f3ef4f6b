#!/bin/sh
# Run any Loccit command, with whichever Python can: `sh scripts/run.sh --help`.
scripts=${0%run.sh}
python=$(command -p sh "${scripts}_python.sh") || exit
exec "$python" "${scripts}run.py" "$@"
