# Bash completion for kiln. Subcommands and options come from its own help.
_kiln() {
  local current=${COMP_WORDS[COMP_CWORD]} words=
  case ${COMP_WORDS[COMP_CWORD - 1]} in
    --chip) words="220x 351x" ;;
    --cores) words="aic aiv mix" ;;
    --sync) words="manual vendor auto" ;;
    --exit-cache) words="flush invalidate keep" ;;
    *)
      if ((COMP_CWORD == 1)); then
        words="--help --version $("$1" --help | sed -n '/^Subcommands:/,$s/^  \([a-z]\+\).*/\1/p')"
      elif [[ $current == -* ]]; then
        words=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]+' | sort -u)
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}
complete -o default -F _kiln kiln
