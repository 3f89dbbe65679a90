"""Fail if the replay of the SpamAssassin corpus has become clearly worse."""

import sys
from pathlib import Path

from bench.accuracy import replay
from bench.corpus import load
from bench.fetch_corpus import TARGET
from bench.filters import Program, Spamscore

# Each leaves room for chance above docs/accuracy.md. The second is bogofilter's own.
MOST_ROC_ERROR = 0.0014
MOST_HAM_JUNKED = 8
MOST_SPAM_UNJUNKED = 0.20


def main() -> None:
    program = Program(Spamscore, str(Path(sys.executable).with_name("spamscore")))
    found = replay(load(TARGET), program).whole
    checks = {
        "ROC error": (found.roc_error, MOST_ROC_ERROR),
        "ham junked": (found.ham_junked, MOST_HAM_JUNKED),
        "share of spam unjunked": (found.spam_unjunked, MOST_SPAM_UNJUNKED),
    }
    for name, (figure, limit) in checks.items():
        print(f"{name}: {figure:.4g}, and the limit is {limit:g}")
    if failed := [name for name, (figure, limit) in checks.items() if not figure <= limit]:
        sys.exit(f"past the limit: {', '.join(failed)}")


if __name__ == "__main__":
    main()
