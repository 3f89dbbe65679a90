eval "$(_SPAMSCORE_COMPLETE=bash_source spamscore)"
