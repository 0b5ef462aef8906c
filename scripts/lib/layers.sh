# shellcheck shell=bash
# Holds the C sources to their layers. Each check prints its findings, and nothing if there are none.

# The folders of native-shim, from the top down; "." holds jtid.c. A file may include the headers of
# its own folder and of lower rows, but not those of another folder in its row.
layers=(. 'hook sql pljava' 'vacuum workload' 'heap index' 'parallel history' store jvm common)

# shim_includes: prints "FILE HEADER" for each include of one of our headers, in the current directory.
shim_includes() {
  local file header
  while read -r file header; do
    [[ ! -f $header && ! -f ${file%/*}/$header ]] || echo "$file $header"
  done < <(grep -rE --include '*.[ch]' '^\s*#\s*include\s*["<]' . --exclude-dir fallback-headers |
    sed -E 's|^\./([^:]*):[^"<]*["<]([^">]*).*|\1 \2|')
}

# check_includes SHIM_DIRECTORY
check_includes() (
  cd "$1" || exit
  local -A row_of=()
  local row folder file header from to
  for row in "${!layers[@]}"; do
    for folder in ${layers[row]}; do row_of[$folder]=$row; done
  done
  for file in */*.[ch]; do
    [[ $file == fallback-headers/* || -v row_of[${file%/*}] ]] || echo "$file is in no layer"
    [[ -f ${file%.?}.h ]] || echo "$file has no header of its own"
  done
  while read -r file header; do
    from=. to=.
    [[ $file != */* ]] || from=${file%/*}
    [[ $header != */* ]] || to=${header%/*}
    if [[ ! -f $header || $header == *..* ]]; then
      echo "$file must name $header by its path from native-shim"
    elif [[ $from != "$to" ]] && ((${row_of[$to]:-0} <= ${row_of[$from]:-0})); then
      echo "$file includes $header, which is not in a lower layer"
    fi
  done < <(shim_includes)
  # A source and its header count as one, or two files could call each other unnoticed.
  shim_includes | sed -E 's/\.[ch]( |$)/\1/g' | { LC_ALL=C tsort 2>&1 >/dev/null || true; } |
    sed -E 's/.*input contains a loop.*/these include each other:/; s/^tsort: /  /'
)

# check_symbols OBJECT...: the library shares a process with the server and every other extension.
check_symbols() {
  nm --print-file-name --portability --defined-only --extern-only "$@" |
    awk '$(NF - 3) !~ /^((pg_finfo_)?jtid_|_PG_init$|Pg_magic_func$)/ {
      print $(NF - 4), "the global symbol", $(NF - 3), "lacks the prefix jtid_"
    }'
}
