#!/usr/bin/env bash
# jtid test [--soak] [Maven arguments]: all tests, or those of Maven's that the arguments choose.

# shellcheck source=lib/test-environment.sh
source "${BASH_SOURCE[0]%/*}/lib/test-environment.sh"

soak=()
arguments=()
for argument; do
  case $argument in
    --soak) soak=(-Djtid.soak=true) ;;
    *) arguments+=("$argument") ;;
  esac
done

prepare_test_environment
find_maven
verify() { supervise "${maven[@]}" verify "${soak[@]}" "$@"; }

if ((${#arguments[@]} > 0)); then
  verify "${arguments[@]}"
else
  trap stop_job EXIT
  exit_on_signals
  # The scripts' tests and the libraries' keep one core busy each. Those in regress keep two, and
  # build in the directory where a test of the scripts checks that nothing is built.
  start_job "$root/scripts/tests/run.sh"
  verify --projects '!regress'
  finish_job
  verify --projects regress
fi
