#!/usr/bin/env bash
# jtid test [--soak] [Maven arguments]: the tests of the Maven modules, then those of these scripts.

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
supervise "${maven[@]}" verify "${soak[@]}" "${arguments[@]}"
# Maven's arguments choose among Maven's tests.
((${#arguments[@]} > 0)) || exec "$root/scripts/tests/run.sh"
