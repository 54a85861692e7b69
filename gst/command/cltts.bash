# Completion for bash. The commands, options and voices are asked of cltts itself.
# shellcheck shell=bash

# Offers those lines of standard input that start with $1.
_cltts_offer() {
  local line
  while IFS= read -r line; do
    [[ $line != "$1"* ]] || COMPREPLY+=("$line")
  done
}

# Lists the installed models, and with $2 set to "voices" also their voices and the saved ones.
_cltts_installed() {
  local names='s/^ \{2,\}\([^ ]*\).*/\1/p'
  [[ $2 == voices ]] || names='/^$/q; s/^  \([^ ][^ ]*\).*/\1/p'
  "$1" voices --installed 2>/dev/null | sed -n "$names"
}

_cltts() {
  local program=$1 word=$2 option=$3 command=${COMP_WORDS[1]} index=$COMP_CWORD
  COMPREPLY=()

  # Bash splits "--voice=af" and "--speaker Ann=af" at each equals sign.
  [[ ${COMP_WORDS[index]} != = ]] || index=$((index + 1))
  if ((index > 3)) && [[ ${COMP_WORDS[index - 1]} == = ]]; then
    option=${COMP_WORDS[index - 2]}
    [[ ${COMP_WORDS[index - 3]} != = ]] || index=$((index - 1))
    [[ $option == -* ]] || option=${COMP_WORDS[index - 3]}=
  fi

  if ((COMP_CWORD == 1)); then
    _cltts_offer "$word" < <("$program" --help | sed -n 's/^  \([a-z]*\)   .*/\1/p')
  elif [[ $word == -* ]]; then
    _cltts_offer "$word" < <("$program" "$command" --help 2>/dev/null |
      sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p')
  elif [[ $option =~ ^(-v|--voice|--dialogue-voice|--fallback-voice|--speaker=|--alias=)$ || $command == remove ]]; then
    _cltts_offer "$word" < <(_cltts_installed "$program" voices)
  elif [[ $option =~ ^(-m|--model)$ || $command == tune ]]; then
    _cltts_offer "$word" < <(_cltts_installed "$program" models)
  fi
}

# Where nothing is offered, bash completes the names of files.
complete -o default -F _cltts cltts
