#!/bin/sh
# Usage: make-venv.sh PYTHON FOLDER
set -eu
. "$(dirname "$0")/system-packages.sh"

if ! "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
    echo "reporter needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12" >&2
    exit 1
fi
# Debian and Ubuntu ship the part of Python that makes environments separately.
if ! "$1" -c 'import ensurepip' 2>/dev/null && has apt-get; then
    apt_install "$("$1" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')"
fi
echo "Making a virtual environment in $2"
"$1" -m venv "$2"
