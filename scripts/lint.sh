#!/usr/bin/env bash
# jtid lint: every format check and linter; the C is compiled for the server of JTID_PG.

# shellcheck source=lib/style.sh
source "${BASH_SOURCE[0]%/*}/lib/style.sh"
# shellcheck source=lib/layers.sh
source "${BASH_SOURCE[0]%/*}/lib/layers.sh"

(($# == 0)) || usage_error "lint takes no arguments"

say "shellcheck and clang-format"
run_clang_format --dry-run --Werror
trap stop_job EXIT
exit_on_signals
# It takes as long as all the rest, on one core.
start_job run_shellcheck

say "the C compiler, with warnings as errors"
use_any_postgres
JTID_WERROR=1 build_library release
JTID_WERROR=1 build_library faults

say "includes and global symbols"
objects=()
for file in "$root"/native-shim/{,*/}*.c; do
  file=${file#"$root/native-shim/"}
  objects+=("${library%/*}/${file%.c}.o")
done
findings=$(check_includes "$root/native-shim" && check_symbols "${objects[@]}")
[[ -z $findings ]] || die "the C sources break the rules of scripts/lib/layers.sh:" "$findings"

say "google-java-format, Error Prone and NullAway"
# Error Prone sees only what is compiled, and Maven compiles only what has changed.
find "$root" -type d \( -path '*/target/classes' -o -path '*/target/test-classes' \) -prune -exec rm -r {} +
# --quiet would hide the findings, which are warnings.
quietly run_maven -Dorg.slf4j.simpleLogger.defaultLogLevel=warn --activate-profiles lint spotless:check test-compile
finish_job
say "no findings"
