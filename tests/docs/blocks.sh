#!/usr/bin/env bash
# Usage: blocks.sh PAGE PROGRAM EXAMPLES_BUILD_FOLDER
# Tests each fenced block of a page of the manual, by the rules in docs/contributing.md.
set -euo pipefail
page=$(realpath "$1") program=$(realpath "$2") built=$(realpath "$3")
here=$(dirname "$(realpath "$0")")
cd "$here/../.."

# What stands in for a checkout. Its few commands keep an unmarked block from installing anything.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/build" "$scratch/bin"
cp -R examples "$scratch"
ln -s "$built" "$scratch/build/examples"
printf '#!%s\nPATH=%q exec %q %q "$@"\n' "$BASH" "$PATH" "$here/shrunk.sh" "$program" \
  >"$scratch/build/lapsrl"
chmod +x "$scratch/build/lapsrl"
ln -s "$scratch/build/lapsrl" "$(command -v cat)" "$(command -v head)" "$scratch/bin"

unindented() { sed 's/^ *//'; }

# Whether a file that the tests use, and whose name matches $2, has the lines $1 at any indentation.
# A line `// ...` or `# ...` stands for any others.
is_excerpt() {
  local wanted file rest part
  wanted=$(unindented <<<"$1" | sed -E 's,^(//|#) \.\.\.$,\f,')
  while IFS= read -r file; do
    rest=$'\n'$(unindented <"$file")$'\n'
    while IFS= read -r -d $'\f' part; do
      [[ $rest == *"$part"* ]] || continue 2
      rest=$'\n'${rest#*"$part"}
    done <<<$'\n'"$wanted"$'\n\f'
    return 0
  done < <(find examples tests/package -type f -name "$2")
  return 1
}

fail() {
  echo "$1" >&2
  return 1
}

# Prints what is wrong with a block, and fails, if anything is.
test_block() {
  local kind=$1 text=$2
  case $kind in
    text) ;;
    python) ;; # tests/python/test_manual.py runs these.
    *' file=examples/'* | *' file=tests/package/'*) diff - "${kind#* file=}" <<<"$text" ;;
    cpp) is_excerpt "$text" '*.[ch]pp' || fail "it is in no example" ;;
    cmake) is_excerpt "$text" CMakeLists.txt || fail "it is in no example's CMakeLists.txt" ;;
    csv) is_excerpt "$text" '*.csv' || fail "it is in no example's data" ;;
    yaml)
      is_excerpt "$text" '*.yaml' && return
      printf '%s\n' "$text" >"$scratch/examples/block.yaml"
      "$here/shrunk.sh" "$program" any "$scratch/examples/block.yaml" --out "$scratch/out$start"
      ;;
    sh) (cd "$scratch" && PATH=$scratch/bin "$BASH" -euo pipefail -c "$text") ;;
    'sh no-run') "$BASH" -n <<<"$text" ;;
    *) fail "no rule covers a block of this kind" ;;
  esac
}

status=0 number=0 start=0 text=
while IFS= read -r line || [[ -n $line ]]; do
  ((++number))
  if [[ ! $line =~ ^\ *(\`\`\`|~~~)(.*) ]]; then
    text+=$line$'\n'
  elif ((start == 0)); then
    start=$number kind=${BASH_REMATCH[2]} text=
  else
    if ! output=$(test_block "$kind" "${text%$'\n'}" 2>&1 </dev/null); then
      echo "$page:$start: the block '$kind' fails: $output" >&2
      status=1
    fi
    start=0
  fi
done <"$page"
((start == 0)) || fail "$page:$start: the block never ends"
exit "$status"
