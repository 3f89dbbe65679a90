"""Made-up mail, listed as `evaluate` reads a corpus."""

from support import made_up


def index_of(folder, messages):
    (folder / "data").mkdir(parents=True)
    for number, (_, raw) in enumerate(messages):
        (folder / f"data/{number}").write_bytes(raw)
    lines = [f"{label} data/{number}\n" for number, (label, _) in enumerate(messages)]
    (folder / "index").write_text("".join(lines))
    return folder / "index"


def alternating(each):
    return [(label, made_up(label, n)) for n in range(each) for label in ("ham", "spam")]
