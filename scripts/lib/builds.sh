# shellcheck shell=bash
# The builds of PostgreSQL that "jtid bench --pg-config" compares.

# shellcheck source=private-installation.sh
source "${BASH_SOURCE[0]%/*}/private-installation.sh"

# prepare_builds ARGUMENT...: a private installation for each --pg-config among the arguments, or
# else for the usual PostgreSQL. Exports their bin directories as the lines of JTID_BUILDS, and the
# first as JTID_PG_BINDIR.
prepare_builds() {
  local configs=() directories=() config previous='' major
  for config; do
    [[ $previous != --pg-config && $config != --pg-config=* ]] || configs+=("${config#--pg-config=}")
    previous=$config
  done
  if ((${#configs[@]} == 0)); then
    prepare_private_installation
    return
  fi

  major=$(major_of "${configs[0]}")
  for config in "${configs[@]}"; do
    can_serve "$config" '17|18' ||
      die "$config is not the pg_config of a PostgreSQL 17 or 18 with a server and its headers" \
        "Install the build with: make install-world-bin"
    [[ $(major_of "$config") == "$major" ]] ||
      die "$config belongs to PostgreSQL $(major_of "$config"), and ${configs[0]} to $major" \
        "The builds share one data directory, so they must be of one major version."
  done
  for config in "${configs[@]}"; do
    JTID_PG=$major PG_CONFIG=$config prepare_private_installation
    directories+=("$JTID_PG_BINDIR")
  done
  JTID_BUILDS=$(printf '%s\n' "${directories[@]}")
  export JTID_BUILDS JTID_PG_BINDIR=${directories[0]}
}
