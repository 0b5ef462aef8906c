# shellcheck shell=bash
# Lays out a package: the launcher as it is, with lib/ in place of the sources.

# shellcheck source=build.sh
source "${BASH_SOURCE[0]%/*}/build.sh"

# stage_package DIRECTORY: for $pg_config, after build_extension and build_cli_jar.
stage_package() {
  local file
  rm -rf "$1"
  mkdir -p "$1/lib"
  cp -R "$root"/{jtid,scripts,sql,docs,LICENSE,CHANGELOG.md} "$1"
  for file in "$root"/README*; do cp "$file" "$1"; done
  rm -r "$1/scripts/tests"
  cp -R "$library" "$products"/{jtid.jar,jtid.jar.stamp,jtid-pljava.jar,jtid-cli.jar,runtime} "$1/lib"
  echo "$pg_major" >"$1/lib/postgres-major"
  chmod -R go=u-w "$1"
}
