"""Click's completion, mended for `--option=value` in each shell and for `~/path` in fish."""

from __future__ import annotations

import re

from click.shell_completion import (
    BashComplete,
    CompletionItem,
    FishComplete,
    ShellComplete,
    ZshComplete,
)

# A command without completions gets fish's own for files, which understands ~ and quotes.
_FISH_SCRIPT = """\
function %(complete_func)s
    set -l typed (commandline -ct)
    set -lx COMP_WORDS (commandline -cp | string join ' ')
    for line in (%(complete_var)s=fish_complete COMP_CWORD="$typed" %(prog_name)s)
        switch $line
            case 'plain,*'
                string replace 'plain,' '' -- $line
            case 'file,*'
                complete --do-complete "%(complete_func)s_files $typed"
            case 'dir,*'
                complete --do-complete "%(complete_func)s_files $typed" | string match -er '/$'
        end
    end
end
complete --command %(prog_name)s --no-files --arguments '(%(complete_func)s)'
"""


class _Bash(BashComplete):
    def get_completion_args(self) -> tuple[list[str], str]:
        words, typed = super().get_completion_args()
        return [word for word in words if word != "="], typed  # bash makes a word of it


class _ReplacingWholeWords(ShellComplete):
    def get_completions(self, args: list[str], incomplete: str) -> list[CompletionItem]:
        offers = super().get_completions(args, incomplete)
        if option := re.match(r"--[^=]+=", incomplete):
            for offer in offers:
                offer.value = option[0] + offer.value
        return offers


class _Zsh(_ReplacingWholeWords, ZshComplete):
    source_template = ZshComplete.source_template.replace(
        "_path_files", "compset -P '--*='; _path_files"
    )


class _Fish(_ReplacingWholeWords, FishComplete):
    source_template = _FISH_SCRIPT

    def format_completion(self, item: CompletionItem) -> str:
        """As the script above reads it, whatever the version of click."""
        return f"{item.type},{item.value}\t{item.help or ''}"


SHELLS = (_Bash, _Zsh, _Fish)
