"""Faults that a user can act on. Each message is one line: the cause, then the fix."""

TEMPORARY_FAILURE = 75  # EX_TEMPFAIL: mail servers try again, where 1 or 2 would bounce


class SpamscoreError(Exception):
    exit_code = 1


class NotStored(SpamscoreError):
    """The disk or the store failed. Nothing was lost, and the same call may work later."""

    exit_code = TEMPORARY_FAILURE


class NoModel(SpamscoreError):
    """There is no model that this version can use."""


class NewerFormat(NoModel):
    """A later version wrote this, so it is left untouched."""


class AccountFault(SpamscoreError):
    """One account cannot be used, and the others may be."""

    def __init__(self, account: str, problem: str) -> None:
        super().__init__(f"{account}: {problem}")
        self.account = account
        self.problem = problem


class NoSuchMail(AccountFault):
    """The account has no such folder or message."""


class Unreachable(AccountFault):
    """The network or the server failed. Nothing was lost, and the same call may work later."""

    exit_code = TEMPORARY_FAILURE
