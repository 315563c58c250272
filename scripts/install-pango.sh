#!/bin/sh
# Usage: install-pango.sh PYTHON. WeasyPrint needs Pango to lay out the PDF.
set -eu
. "$(dirname "$0")/system-packages.sh"

finds() { "$python" -c "import sys, ctypes.util as u; sys.exit(not u.find_library('$1'))"; }
python=$1

# Debian packs HarfBuzz's subsetter apart from Pango, and WeasyPrint warns without it.
if finds pangoft2-1.0 && { finds harfbuzz-subset || ! has apt-get; }; then
    exit 0
elif has apt-get; then
    apt_install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0
elif has dnf; then
    echo "Installing with dnf: pango"
    as_root dnf install -y pango
elif has brew; then
    echo "Installing with Homebrew: weasyprint, which brings Pango"
    brew install weasyprint
else
    echo "The PDF needs the Pango library. Install it with your system's package manager." >&2
    exit 1
fi
