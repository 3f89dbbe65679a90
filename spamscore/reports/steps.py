"""The commands that `status` may advise, spelled so that they can be pasted."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from spamscore.config.settings import Config
from spamscore.home import Home
from spamscore.lessons.runs import SWEEP
from spamscore.lessons.visits import Visits
from spamscore.mailboxes.addresses import is_remote
from spamscore.reports.site_homes import is_of_a_site, site_of

_USUAL_MAILDIRS = ("~/Maildir", "~/Mail")


class NextStep(TypedDict):
    why: str
    command: str


class Finding(NamedTuple):
    problem: str
    step: NextStep


class Steps:
    def __init__(self, home: Home, config: Config, visits: Sequence[Visits]) -> None:
        self._home = home
        self._config = config
        self._accounts = [each for each in visits if each.is_account]
        self.is_on_a_site = os.path.isdir(home.users) or any(
            is_of_a_site(each.address) for each in visits
        )

    def run(self, why: str, *arguments: str, home: Home | None = None) -> NextStep:
        path = (home or self._home).path
        where = [] if path == Home().path else ["--home", path]
        return NextStep(why=why, command=shlex.join(["spamscore", *arguments, *where]))

    def edit_settings(self, why: str) -> NextStep:
        editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
        return NextStep(why=why, command=f"{editor} {shlex.quote(self._home.config)}")

    def check_again(self) -> NextStep:
        return self.run("Put the first problem right, then look again:", "status")

    def refit(self) -> NextStep:
        return self.run("Bring the model up to date:", "train")

    def review(self) -> NextStep:
        return self.run("Teach it by answering for the mail that it is least sure of:", "review")

    def sweep_again(self) -> NextStep:
        why = "Finish the sweep:"
        sweeps = [each for each in self._accounts if each.command == SWEEP]
        return self.repeat(why, sweeps) if sweeps else self.check_again()

    def read_an_account(self) -> NextStep:
        if self.is_on_a_site:
            why = "Learn from the users' mail. This prints what to set up:"
            return self.run(why, "recipe", "imapsieve")
        return self.first_train("Let it read your account, to learn from it and to count:")

    def file_spam(self, account: str) -> NextStep:
        why = "Compare the rules that file spam with these:"
        if self.is_on_a_site:
            return self.run(why, "recipe", "dovecot", home=site_of(self._home))
        return self.wire_in(why, account)

    def first_train(self, why: str = "Learn from the mail that you have:") -> NextStep:
        known = [each.address for each in self._accounts[:1]] or list(self._config.accounts)
        usual = [path for path in map(os.path.expanduser, _USUAL_MAILDIRS) if os.path.isdir(path)]
        if accounts := known or usual[:1]:
            return self.run(why, "train", *accounts)
        why = "Give 'train' a maildir, or imaps://USER@HOST. This says how:"
        return NextStep(why=why, command="spamscore train --help")

    def more_lessons(self, labels: Sequence[str]) -> NextStep:
        if os.path.isdir(self._home.users):
            why = "List an account that has spam and wanted mail under 'teachers':"
            return self.edit_settings(why)
        if not self._accounts:
            return self.first_train()
        advice = {"spam": "move more spam into Junk", "ham": "read and keep more wanted mail"}
        why = f"{' and '.join(advice[label] for label in labels)}, then learn from it:"
        return self.repeat(why[0].upper() + why[1:], self._accounts[:1])

    def repeat(self, why: str, visits: Sequence[Visits]) -> NextStep:
        """The run that made the first of these visits, with the others that it can make too."""
        first = visits[0]
        if is_of_a_site(first.address):
            return self.run(why, "train-site", home=site_of(self._home))
        alike = (each for each in visits if each.command == first.command)
        if first.command == SWEEP:
            accounts = [each.address for each in alike if each.options == first.options]
            return self.run(why, SWEEP, *first.options, *accounts)
        accounts_first = sorted(alike, key=lambda each: not each.is_account)
        paths = [word for each in accounts_first for word in (*each.options, each.address)]
        return self.run(why, "train", *paths)

    def wire_in(self, why: str, account: str) -> NextStep:
        if self.is_on_a_site:
            why = "The server stamps a site's mail. See whether it runs:"
            return NextStep(why=why, command="systemctl status spamscore")
        swept = (each for each in self._accounts if each.command == SWEEP)
        if sweep := next((each for each in swept if each.address == account), None):
            return self.schedule(why, sweep)
        if is_remote(account):
            return self.run(why, "recipe", SWEEP, "--account", account)
        return self.run(why, "recipe", "procmail", *(["--maildir", account] if account else []))

    def schedule(self, why: str, visits: Visits) -> NextStep:
        if is_of_a_site(visits.address):
            return self.run(why, "recipe", "imapsieve", home=site_of(self._home))
        if visits.command == SWEEP or is_remote(visits.address):
            options = [each for each in visits.options if each == "--no-unsure"]
            return self.run(why, "recipe", SWEEP, *options, "--account", visits.address)
        return self.run(why, "recipe", "cron", "--maildir", visits.address)
