# shellcheck shell=bash
# Builds the library, the jars and the Java runtime, each only if its inputs have changed.
# An unpacked package has them all in lib/ and builds nothing.

# shellcheck source=postgres.sh
source "${BASH_SOURCE[0]%/*}/postgres.sh"

products=$root/build
if is_package; then
  products=$root/lib
fi

# jtid needs the first three; the other two are for the libraries that a user's store may bring.
runtime_modules=java.base,java.sql,jdk.incubator.vector
runtime_modules+=,java.management,jdk.unsupported

# Runs Java without the options that the environment has for other programs.
plain_java=(env -u JAVA_TOOL_OPTIONS -u JDK_JAVA_OPTIONS -u _JAVA_OPTIONS -u JDK_AOT_VM_OPTIONS)

building() { locked "$products/lock" "$@"; }

# source_digest PATH...: a digest of the files below PATHs that go into a jar.
source_digest() {
  (cd "$root" && find pom.xml "$@" \( -name target -o -path '*/src/test' \) -prune -o -type f -print0 |
    LC_ALL=C sort -z | xargs -0 sha256sum) | digest
}

# build_jars 'MODULE/target/JAR...' SOURCE...: builds those jars in one run of Maven.
build_jars() {
  is_package && return
  local jars jar stamp jar_id
  read -ra jars <<<"$1"
  shift
  stamp=$products/${jars[0]##*/}.stamp
  for jar in "${jars[@]##*/}"; do
    [[ -f $products/$jar ]] || rm -f "$stamp"
  done
  jar_id=$(source_digest "$@")
  building refresh "$stamp" "$jar_id" package_modules "$jar_id" "${jars[@]}"
}

# package_modules JAR_ID MODULE/target/JAR...
package_modules() {
  local id=$1
  shift
  local names=("${@##*/}") modules jar
  printf -v modules '%s,' "${@%/target/*}"
  say "building ${names[*]}"
  find_maven
  quietly run_maven --quiet --projects "${modules%,}" --also-make -Dmaven.test.skip=true "-Djtid.jarId=$id" package ||
    die "Maven could not build ${names[*]}"
  # Copies, because Maven rewrites its own in place, under the feet of a running JVM.
  for jar; do
    replace_file "$root/$jar" "$products/${jar##*/}"
  done
}

server_jar_sources=(java-core sql/pljava.ddr)

build_server_jars() {
  build_jars 'java-core/bridge/target/jtid.jar java-core/pljava/target/jtid-pljava.jar' "${server_jar_sources[@]}"
}

build_cli_jar() { build_jars cli/target/jtid-cli.jar cli java-core/bench; }

build_runtime() {
  is_package && return
  find_jdk
  local key
  key=$({ echo "$JAVA_HOME $runtime_modules" && cat "$JAVA_HOME/release"; } | digest)
  building refresh "$products/runtime/id" "$key" link_runtime
}

link_runtime() {
  say "trimming a Java runtime from $JAVA_HOME"
  local fresh=$products/runtime.new
  rm -rf "$fresh"
  "${plain_java[@]}" "$JAVA_HOME/bin/jlink" --add-modules "$runtime_modules" --no-header-files --no-man-pages \
    --output "$fresh" &>/dev/null || copy_runtime "$fresh"
  chmod -R u+w,go+rX "$fresh"
  quietly "${plain_java[@]}" "$fresh/bin/java" -Xshare:dump || die "the runtime made from $JAVA_HOME does not start" \
    "Set JAVA_HOME to another JDK $jdk_major."
  rm -rf "$products/runtime"
  mv "$fresh" "$products/runtime"
  rm -f "$products/jdk"
  echo "$JAVA_HOME" >"$products/jdk"
}

# copy_runtime DIRECTORY: for a JDK that comes without the jmods that jlink needs, as conda's does.
copy_runtime() {
  say "jlink cannot work with that JDK, so the runtime keeps all its modules"
  rm -rf "$1"
  mkdir "$1"
  tar --create --dereference --ignore-failed-read --warning no-file-removed \
    --exclude src.zip --exclude ct.sym --exclude '*.jsa' --directory "$JAVA_HOME" bin/java conf legal lib release |
    tar --extract --no-same-owner --directory "$1"
}

# build_library release|faults: sets library to the jtid.so for $pg_config.
build_library() {
  if is_package; then
    library=$products/jtid.so
    [[ $(<"$products/postgres-major") == "$pg_major" ]] ||
      die "this package is for PostgreSQL $(<"$products/postgres-major"), but $pg_config belongs to $pg_major" \
        "Build one in a checkout with: JTID_PG=$pg_major ./jtid package"
    return
  fi
  have make || die "cannot find make" "Install GNU make (the package make)."
  have cc || have gcc || die "cannot find a C compiler" "Install gcc and the C library's headers (gcc and libc6-dev)."
  has_server_headers "$pg_config" || die "the server headers of $pg_config are missing" \
    "Install postgresql-server-dev-$pg_major or postgresql$pg_major-devel."
  [[ $("$pg_config" --pgxs) != *[[:space:]]* ]] ||
    die "PostgreSQL's makefiles cannot work in a path with spaces: $("$pg_config" --pgxs)" \
      "Set PG_CONFIG, or JTID_CACHE if jtid fetched this PostgreSQL, to a path without any."
  find_jdk
  local options=("PG_CONFIG=$pg_config" "JAVA_HOME=$JAVA_HOME" "WERROR=${JTID_WERROR:-}")
  [[ $1 == release ]] || options+=(FAULTS=1)
  library=$products/native/pg$pg_major-$1-$({ "$pg_config" && echo "${options[@]:1}"; } | digest)/jtid.so
  building compile_library "$1" "${options[@]}" "JAR_ID=$(source_digest "${server_jar_sources[@]}")"
}

compile_library() {
  local flavour=$1
  shift
  # Relative paths keep any spaces in the checkout's path away from make.
  local make=(env -u MAKEFLAGS -u MAKELEVEL -u PROFILE make --silent --no-print-directory
    --directory "${library%/*}" --file ../../../native-shim/Makefile "$@")
  mkdir -p "${library%/*}"
  "${make[@]}" --question jtid.so 2>/dev/null && return
  say "compiling jtid.so for PostgreSQL $pg_major ($flavour)"
  "${make[@]}" --jobs "$(nproc)" jtid.so || die "could not compile jtid.so"
}

build_extension() {
  build_library release
  build_server_jars
  build_runtime
}
