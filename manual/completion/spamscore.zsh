#compdef spamscore
eval "$(_SPAMSCORE_COMPLETE=zsh_source spamscore)"
_spamscore_completion "$@"
