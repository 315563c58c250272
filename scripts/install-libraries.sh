#!/bin/sh
# Usage: install-libraries.sh PYTHON. WeasyPrint needs Pango, and LightGBM needs OpenMP.
set -eu
. "$(dirname "$0")/system-packages.sh"

finds() { "$python" -c "import sys, ctypes.util as u; sys.exit(not u.find_library('$1'))"; }
python=$1

# Debian packs HarfBuzz's subsetter apart from Pango, and WeasyPrint warns without it.
has_pango() { finds pangoft2-1.0 && { finds harfbuzz-subset || ! has apt-get; }; }
has_openmp() { finds gomp || finds omp || { has brew && brew list libomp >/dev/null 2>&1; }; }

if has_pango && has_openmp; then
    exit 0
elif has apt-get; then
    apt_install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 libgomp1
elif has dnf; then
    echo "Installing with dnf: pango libgomp"
    as_root dnf install -y pango libgomp
elif has brew; then
    echo "Installing with Homebrew: libomp, and weasyprint, which brings Pango"
    brew install weasyprint libomp
else
    echo "reporter needs the Pango and OpenMP libraries. Install them with your package manager." >&2
    exit 1
fi
