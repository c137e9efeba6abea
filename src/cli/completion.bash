# shellcheck shell=bash
# Completes gpugrab's commands, options and choices. They come from --help, and so stay true.
_gpugrab() {
  local word=${COMP_WORDS[COMP_CWORD]} option=${COMP_WORDS[COMP_CWORD - 1]} choices=

  # Bash makes a word of the = in --policy=latest.
  if [[ $word == = ]]; then
    word=
  elif [[ $option == = ]]; then
    option=${COMP_WORDS[COMP_CWORD - 2]}
  fi

  if ((COMP_CWORD == 1)); then
    choices=$("$1" --help | sed -nE 's/^  ([a-z]+)  .*/\1/p')
  elif [[ $word == -* ]]; then
    choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p')
  elif [[ $option =~ ^--[a-z-]+$ ]]; then
    choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -nE "s/^  $option=([a-z|-]+) .*/\1/p")
  elif ((COMP_CWORD == 2)); then
    choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | sed -nE '2s/.*\] ([a-z]+\|[a-z|]+).*/\1/p')
  fi
  mapfile -t COMPREPLY < <(compgen -W "${choices//|/ }" -- "$word")
}
complete -o default -F _gpugrab gpugrab
