# shellcheck shell=bash
# Puts the extension's files into a PostgreSQL installation, and takes them out.

# shellcheck source=build.sh
source "${BASH_SOURCE[0]%/*}/build.sh"

# update_file SOURCE TARGET [MODE]
update_file() { cmp -s "$1" "$2" || replace_file "$@"; }

# install_files PKGLIBDIR SHAREDIR: after build_extension.
install_files() {
  local home=$1/jtid file
  install_runtime "$home"
  if ! cmp -s "$products/jtid.jar" "$home/jtid.jar"; then
    rm -f "$home"/jtid*.aot
    replace_file "$products/jtid.jar" "$home/jtid.jar"
  fi
  update_file "$products/jtid-pljava.jar" "$home/jtid-pljava.jar"
  update_file "$library" "$1/jtid.so" 755
  for file in "$root"/sql/jtid--*.sql "$root/sql/jtid.control"; do
    update_file "$file" "$2/extension/${file##*/}"
  done
}

# A directory cannot be replaced in one step, but a link to it can.
install_runtime() {
  local home=$1 name old
  name=runtime-$(<"$products/runtime/id")
  [[ $(readlink "$home/runtime") == "$name" && -x $home/runtime/bin/java ]] && return
  mkdir -p "$home"
  rm -rf "${home:?}/$name" "$home"/jtid*.aot
  cp -R "$products/runtime" "$home/$name"
  chmod -R go+rX "$home/$name"
  ln -sfn "$name" "$home/runtime.new"
  mv -fT "$home/runtime.new" "$home/runtime"
  for old in "$home"/runtime-*; do
    [[ $old == "$home/$name" ]] || rm -rf "$old"
  done
}

# make_aot_cache PKGLIBDIR: the cache shortens the JVM's start. The library looks for it under the hash
# of its jar, as the JVM would run a stale cache's classes.
make_aot_cache() {
  local home=$1/jtid file
  file=$home/jtid-$(<"$products/jtid.jar.stamp").aot
  [[ -f $file ]] && return
  say "making the JVM's start-up cache"
  quietly env -C "$home" "${plain_java[@]}" LC_ALL=C.UTF-8 \
    "$home/runtime/bin/java" -cp "$home/jtid.jar" jtid.bridge.AotCache "$file" && return
  rm -f "$file" "$file".*
  say "could not make the start-up cache; jtid works without it, but its JVM starts more slowly"
}

# remove_files PKGLIBDIR SHAREDIR
remove_files() {
  rm -f "$2/extension/jtid.control" "$2"/extension/jtid--*.sql "$1/jtid.so"
  rm -rf "$1"/jtid/{jtid.jar,jtid-pljava.jar,jtid*.aot*,runtime,runtime-*}
  # Anything else in there, such as a jar of further stores, is the user's.
  [[ ! -d $1/jtid ]] || rmdir --ignore-fail-on-non-empty "$1/jtid"
}

# Sets pkglibdir and sharedir to those of the user's own PostgreSQL, below DESTDIR.
find_own_directories() {
  local destination=${DESTDIR:+$(realpath -m -- "$DESTDIR")} directory
  use_own_postgres
  pkglibdir=$destination$("$pg_config" --pkglibdir)
  sharedir=$destination$("$pg_config" --sharedir)
  for directory in "$pkglibdir" "$sharedir/extension"; do
    while [[ ! -e $directory ]]; do
      directory=$(dirname "$directory")
    done
    [[ -w $directory ]] || die "$(id -un) may not write to $directory" \
      "Run this as its owner, or with: sudo PG_CONFIG=$(printf %q "$pg_config") $(printf %q "$root/jtid") $1"
  done
}
