_SPAMSCORE_COMPLETE=fish_source spamscore | source
