#!/usr/bin/env bash
# Writes the man page from the program's own help.
#   make-manual.sh PROGRAM FILE
set -euo pipefail
shopt -s inherit_errexit

program=$1 file=$2

help_as_roff() { "$program" "$@" --help | sed -e 's/\\/\\e/g; s/-/\\-/g; s/\^/\\(ha/g' -e "s/'/\\\\(aq/g"; }

describe_command() {
  echo ".SS $1"
  help_as_roff "$1" | sed -E '
    /^$/d
    s/^usage: (.*)/.B \1\n.PP/; t
    s/^  (\\-[^ ]+) ([A-Z][A-Z\/]+|[A-Z]) +/.TP\n.BI \1 " \2"\n\\\&/; t
    s/^  (\\-[^ ]+) +/.TP\n.B \1\n\\\&/; t
    s/^Examples?:$/.PP\n&/; t
    s/^  (wavefuzz .*)/.RS\n.B \1\n.RE/; t
    s/^ */\\\&/'
}

version=$("$program" --version)
commands=$("$program" --help | sed -En 's/^  ([a-z][a-z-]*) .*/\1/p')
{
  cat <<END
.TH WAVEFUZZ 1 "" "$version" "User Commands"
.nh
.ad l
.SH NAME
wavefuzz \- find bugs in decoders and assemblers for AMD GPUs
.SH SYNOPSIS
.B wavefuzz
.I COMMAND
.RI [ OPTIONS ]
.SH DESCRIPTION
wavefuzz makes machine code and assembly text for AMD GPUs, puts each case to a
.IR subject ,
judges its answer against that of a
.IR reference ,
and groups the faults by cause into
.IR findings ,
each with a command that reproduces it.
.SH COMMANDS
END
  for command in $commands; do describe_command "$command"; done
  cat "$(dirname "${BASH_SOURCE[0]}")/manual-ending.roff"
} >"$file.part"
mv "$file.part" "$file"
