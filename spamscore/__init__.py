"""A spam filter that explains every verdict. docs/api.md describes these names.

Each is imported on first use, so that a delivery loads only what it needs.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from spamscore.campaigns.find import find_campaigns as find_campaigns
    from spamscore.errors import SpamscoreError as SpamscoreError
    from spamscore.evaluation.evaluate import evaluate as evaluate
    from spamscore.learn.backup import backup as backup
    from spamscore.learn.backup import restore as restore
    from spamscore.learn.forget import forget as forget
    from spamscore.learn.train import train as train
    from spamscore.model.tally import Tally as Tally
    from spamscore.recipes import recipe as recipe
    from spamscore.reports.explanation import explain as explain
    from spamscore.reports.explanation import explain_message_id as explain_message_id
    from spamscore.reports.sender import explain_sender as explain_sender
    from spamscore.reports.sensors import explain_sensors as explain_sensors
    from spamscore.reports.status import status as status
    from spamscore.reports.vocabulary import explain_words as explain_words
    from spamscore.reports.vocabulary import top_words as top_words
    from spamscore.reviewing.sitting import Sitting as Sitting
    from spamscore.reviewing.sitting import review as review
    from spamscore.score.classifier import Classifier as Classifier
    from spamscore.score.verdicts import Unread as Unread
    from spamscore.score.verdicts import Verdict as Verdict
    from spamscore.score.verdicts import classify as classify
    from spamscore.server.settings import ServerSettings as ServerSettings
    from spamscore.server.supervisor import serve as serve
    from spamscore.sweeping.sweep import sweep as sweep
    from spamscore.sweeping.watching import watch as watch

_MODULES = {
    "Classifier": "score.classifier",
    "ServerSettings": "server.settings",
    "Sitting": "reviewing.sitting",
    "SpamscoreError": "errors",
    "Tally": "model.tally",
    "Unread": "score.verdicts",
    "Verdict": "score.verdicts",
    "backup": "learn.backup",
    "classify": "score.verdicts",
    "evaluate": "evaluation.evaluate",
    "explain": "reports.explanation",
    "explain_message_id": "reports.explanation",
    "explain_sender": "reports.sender",
    "explain_sensors": "reports.sensors",
    "explain_words": "reports.vocabulary",
    "find_campaigns": "campaigns.find",
    "forget": "learn.forget",
    "recipe": "recipes",
    "restore": "learn.backup",
    "review": "reviewing.sitting",
    "serve": "server.supervisor",
    "status": "reports.status",
    "sweep": "sweeping.sweep",
    "top_words": "reports.vocabulary",
    "train": "learn.train",
    "watch": "sweeping.watching",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'spamscore' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"spamscore.{_MODULES[name]}"), name)
