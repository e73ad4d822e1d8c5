#!/usr/bin/env bash
# Usage: links.sh
# Tests that what the manual points to is there: pages, headings, files and names in the code.
set -euo pipefail
cd "$(dirname "$0")/../.."
export LC_ALL=C

status=0
fail() {
  echo "$page: $1" >&2
  status=1
}

prose() { awk '/^ *(```|~~~)/ { fenced = !fenced; next } !fenced' "$1"; }

# The anchor of each heading, as GitHub makes them.
anchors() {
  prose "$1" | sed -n 's/^##* //p' | tr '[:upper:] ' '[:lower:]-' | tr -cd '[:alnum:]_\n-'
}

test_link() {
  local text=$1 target=$2 file=$page name
  [[ $target == \#* ]] || file=$(dirname "$page")/${target%%#*}
  if [[ ! -e $file ]]; then
    fail "there is no $target"
  elif [[ $target == *\#* ]]; then
    grep -qxF -- "${target#*#}" <<<"$(anchors "$file")" || fail "there is no heading $target"
  elif [[ $file == *.[ch]pp && $text =~ ^\`([[:alnum:]_:]+)\`$ ]]; then
    for name in ${BASH_REMATCH[1]//::/ }; do
      grep -qw -- "$name" <<<"$(sed 's,//.*,,' "$file")" || fail "$target has no $name"
    done
  fi
}

# A path in the checkout, an include, or a program that is built from one source.
test_path() {
  local path=${1#<lapsrl/}
  if [[ $path =~ ^build/((bench|examples)/[a-z_]+)$ ]]; then path=${BASH_REMATCH[1]}.cpp; fi
  # Capitals mark a placeholder, such as NAME.
  [[ $path == build/* || $path =~ [A-Z]{2} || -e $path ]] || fail "there is no $path"
}

folders='core|nn|planners|samplers|envs|models|agents|experiment|cli|bench|build|cmake|docs|examples'
folders+='|scripts|tests|\.ci|\.github'
for page in README.md CHANGELOG.md docs/*.md; do
  [[ $page == README.md ]] || grep -qF "]($page" README.md || fail "README.md does not list it"
  while IFS= read -r link; do
    text=${link%%](*} target=${link##*](}
    [[ $target == http*://* ]] || test_link "${text#[}" "${target%)}"
  done < <(prose "$page" | tr '\n' ' ' | grep -oE '\[[^][]*\]\([^) ]+\)')
  while IFS= read -r path; do
    path=${path#[\` =]}
    test_path "${path%.}"
  done < <(grep -oE "(^|[\` =]|<lapsrl/)($folders)/[[:alnum:]_./-]+" "$page")
done

# Comments and scripts point into the manual too.
while IFS=: read -r page path; do
  test_path "$path"
done < <(grep -roIE 'docs/[a-z_-]+\.md' core nn planners samplers envs models agents experiment \
  cli examples scripts)
exit "$status"
