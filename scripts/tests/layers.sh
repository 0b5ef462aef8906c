# shellcheck shell=bash
# The linter's checks of the C sources' structure.

# shellcheck source=../lib/common.sh
source "${BASH_SOURCE[0]%/*}/../lib/common.sh"
# shellcheck source=../lib/layers.sh
source "${BASH_SOURCE[0]%/*}/../lib/layers.sh"

# findings_with FILE HEADER: after adding that include to a copy of the sources.
findings_with() {
  rm -rf shim
  cp -R "$root/native-shim" shim
  mkdir -p "shim/${1%/*}"
  echo "#include \"$2\"" >>"shim/$1"
  check_includes shim
}

test_lint_finds_includes_against_the_layers() {
  assert_equal '' "$(findings_with store/region.c common/names.h)"
  assert_contains 'not in a lower layer' "$(findings_with jvm/options.c store/records.h)"
  assert_contains 'not in a lower layer' "$(findings_with sql/about.c pljava/reentry.h)"
  assert_contains 'by its path' "$(findings_with jvm/options.c ../store/records.h)"
  assert_contains 'include each other' "$(findings_with store/region.c store/java_store.h)"
  assert_contains 'in no layer' "$(findings_with misc/stray.h common/names.h)"
  assert_contains 'no header of its own' "$(findings_with jvm/stray.c common/names.h)"
}

test_lint_finds_symbols_without_the_prefix() {
  echo 'static int own; int jtid_shared; int stray(void) { return own; }' |
    cc -fvisibility=hidden -x c -c -o object.o -
  assert_equal 'object.o: the global symbol stray lacks the prefix jtid_' "$(check_symbols object.o)"
}
