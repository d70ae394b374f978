# shellcheck shell=bash
# Completion for wavefuzz. Commands and options are read from the help of the program that is being completed.

# The GPUs are the first of each ISA, after which the seeds are named.
_wavefuzz_gpus() {
  local program path
  program=$(type -P "$1") && program=$(readlink -f "$program") || return
  for path in "${program%/*}"/{data,../share/wavefuzz}/seeds/bytes/*; do
    if [[ -f $path ]]; then echo "${path##*/}"; fi
  done
}

# Without any reply, bash completes the name of a file.
_wavefuzz() {
  local program=${1/#\~\//$HOME/} word=$2 before=$3 command=${COMP_WORDS[1]} choices='' head=''
  if [[ $before == = ]]; then before=${COMP_WORDS[COMP_CWORD - 2]}; fi
  if ((COMP_CWORD == 1)); then
    choices="--help --version $("$program" --help 2>/dev/null | sed -En 's/^  ([a-z][a-z-]*) .*/\1/p')"
  elif [[ $word == -* ]]; then
    choices="--help $("$program" "$command" --help 2>/dev/null | sed -En 's/^  (-[a-z-]+) .*/\1/p')"
  else
    case $before in
    --cpu | --like)
      head=${word%"${word##*,}"}
      choices=$(_wavefuzz_gpus "$program")
      ;;
    --subject | --against | --previous) choices='builtin llvm recorded' ;;
    --depth) choices='opcodes brief broad full' ;;
    --fail-on) choices='miscompiles misreads refuses fragile lenient' ;;
    --engine) choices='libfuzzer afl' ;;
    --search) choices='full black-box aimed coverage plain blind' ;;
    --format)
      choices='text json markdown lit'
      if [[ $command == coverage ]]; then choices='text json lit'; fi
      if [[ $command == report ]]; then choices+=' html junit csv'; fi
      ;;
    esac
  fi
  mapfile -t COMPREPLY < <(compgen -P "$head" -W "$choices" -- "${word#"$head"}")
}

complete -o default -F _wavefuzz wavefuzz
