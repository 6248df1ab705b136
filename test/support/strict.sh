#!/usr/bin/env bash
# Runs a test's shell text so that no failure goes unseen, and notes what failed in FAILURES.
# usage: strict.sh FILE FAILURES
#
# `set -e` overlooks a failure before `&&`, after `!`, in a group or loop that `&&` follows, and in
# `$(...)`. So a trap looks at the status before every command. A failure is fine only where the
# text asks about it: before `||`, or as the condition of `if`, `while` or `until`. Those places get
# a mark: a pipeline that keeps `$?`, and that the trap knows by the status of its first half.
strict_file=$1 strict_failures=$2
strict_marked=213
strict_mark="strict_keep \$? $strict_marked | strict_keep \$? \$?"
strict_keep() { return $(($1 ? $2 : 0)); }

# Bash itself tells an operator from a `||` in quotes, in a here-document or in `[[ ]]`.
strict_mark_alternatives() {
  local rest seen=
  rest=$(<"$strict_file")
  [[ $rest == *'||'* ]] || return 0
  while [[ $rest == *'||'* ]]; do
    seen+="${rest%%'||'*}||" rest=${rest#*'||'}
    if ! bash -n <<<"$seen ;$rest" && [ -z "$(bash -n <<<"$seen $strict_mark ||$rest" 2>&1)" ]; then
      seen+=" $strict_mark ||"
    fi 2>/dev/null
  done
  printf '%s\n' "$seen$rest" >"$strict_file"
}

strict_fail() {
  echo "$1" >>"$strict_failures"
  exit 1
}

# strict_before STATUS FIRST_STATUS_OF_THE_PIPELINE
strict_before() {
  # Code that the text sources is not held to this.
  [ "${BASH_SOURCE[1]-}" = "$strict_file" ] || return 0
  # No command follows the last one of `$(...)` or `<(...)`, which both write to a pipe.
  if [[ $BASHPID != "$$" && -p /dev/stdout ]]; then trap 'strict_end $?' EXIT; fi
  [[ $BASH_COMMAND != strict_* ]] || return 0
  [[ $1 == 0 || $2 == "$strict_marked" ]] || strict_end "$1"
  [ "$BASH_COMMAND" != wait ] || strict_fail "a bare wait hides how the jobs ended: name each one"
  strict_last=$BASH_COMMAND
}

strict_end() {
  [ "$1" = 0 ] || strict_fail "status $1 from: ${strict_last-}"
}

strict_mark_alternatives
shopt -s expand_aliases
for strict_word in 'else' 'elif' 'do'; do
  # shellcheck disable=SC2139 # Meant to expand now.
  alias "$strict_word=$strict_word $strict_mark && :;"
done
set -eT -o pipefail --
trap 'strict_before $? "${PIPESTATUS[0]-0}"' DEBUG
# shellcheck source=/dev/null
source "$strict_file"
