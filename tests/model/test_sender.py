import pytest
from support import Spamscore, made_up, maildir

RECEIVED = "Received: from out.far.example (out.far.example [203.0.113.9])\n\tby mx.example.net\n"
FRIEND = "sender1@ham.example"


def report(result, domain="ham.example", server="mx.example.net"):
    return (
        f"Authentication-Results: {server};\n\tspf={result} smtp.mailfrom={domain};\n"
        f"\tdkim={result} header.d={domain}; dmarc={result} header.from={domain}\n"
    )


def train(path, layout, config="", replied_in=2020):
    """Most ham passes the checks and most spam fails. `layout` orders the server's headers."""
    for label, folder, passing in (("ham", path / "mail", 19), ("spam", path / "mail/.Junk", 6)):
        results = ["pass" if number < passing else "fail" for number in range(20)]
        headers = [layout(report(result, f"{label}.example")) for result in results]
        maildir(folder, [made_up(label, n, headers=text) for n, text in enumerate(headers)])
    sent = f"From: sam@example.net\nTo: {FRIEND}, sender2@ham.example\n"
    sent += f"Date: 1 Jan {replied_in} 10:00 +0000"
    maildir(path / "mail/.Sent", [f"{sent}\n\nhello\n".encode()])
    command = Spamscore(path / "home")
    command.configure(config)
    command.run("train", path / "mail")
    return command


@pytest.fixture(scope="module")
def above(tmp_path_factory):
    return train(tmp_path_factory.mktemp("above"), lambda results: results + RECEIVED)


@pytest.fixture(scope="module")
def below(tmp_path_factory):
    return train(tmp_path_factory.mktemp("below"), lambda results: RECEIVED + results)


def row(command, headers, sender=FRIEND):
    raw = f"{headers}From: {sender}\nSubject: hello\n\nsee you\n".encode()
    return command.json("explain", stdin=raw)["other"][0]


def test_a_known_correspondent_who_passes_dmarc_earns_more_than_a_stranger(above):
    friend = row(above, report("pass") + RECEIVED)
    stranger = row(above, report("pass") + RECEIVED, "other@ham.example")
    assert friend["name"] == "known correspondent, DMARC passed"
    assert friend["bits"] < min(stranger["bits"], 0)


@pytest.mark.parametrize("results", [report("fail"), report("pass", "forger.example"), ""])
def test_a_forged_from_of_a_known_correspondent_earns_nothing(above, results):
    forged = row(above, results + RECEIVED)
    assert forged == row(above, results + RECEIVED, "other@ham.example")
    assert "known" not in forged["name"]


def test_with_nothing_observed_the_row_is_zero(above):
    assert row(above, RECEIVED)["bits"] == 0


@pytest.mark.parametrize(
    "headers",
    [
        RECEIVED + report("pass"),
        report("pass", server="mx.forger.example") + RECEIVED,
        RECEIVED + RECEIVED + report("pass"),
        RECEIVED.replace("from out.far.example", "from [127.0.0.1]") + report("pass"),
    ],
)
def test_a_report_that_the_sender_supplied_is_not_believed(above, headers):
    assert row(above, headers)["bits"] == 0


def test_a_forged_report_right_under_the_servers_own_is_not_believed(below):
    real = RECEIVED + "Authentication-Results: mx.example.net; spf=fail smtp.mailfrom=x.example\n"
    assert row(below, real + report("pass")) == row(below, real)
    assert row(below, real)["bits"] > 0


@pytest.mark.parametrize(
    "trick", ["(x; dmarc=pass) smtp.mailfrom=a", 'smtp.mailfrom="; dmarc=pass"']
)
def test_the_senders_text_inside_a_report_is_not_a_result(above, trick):
    headers = f"Authentication-Results: mx.example.net; spf=fail {trick}@x.example\n{RECEIVED}"
    assert row(above, headers)["name"] == "SPF failed"


def test_behind_a_proxy_that_hides_the_hop_a_forged_pass_does_not_outvote_the_failure(above):
    real = report("fail") + RECEIVED.replace("203.0.113.9", "127.0.0.1")
    assert row(above, real + report("pass"))["name"] == "DMARC failed"


def test_a_configured_server_is_the_only_one_believed(tmp_path):
    def layout(results):
        return results + results.replace("mx.example.net", "inner.example.net") + RECEIVED

    command = train(tmp_path, layout, 'mail_servers = ["inner.example.net"]')
    assert row(command, report("fail") + RECEIVED)["bits"] == 0
    assert row(command, report("fail", server="inner.example.net") + RECEIVED)["bits"] > 0


@pytest.mark.parametrize(
    "step",
    ["from mx.example.net by mx.example.net with LMTP", "from localhost ([127.0.0.1]) by mx"],
)
def test_steps_inside_the_server_do_not_hide_its_name(tmp_path, step):
    def layout(results):
        return f"Received: {step}\n{RECEIVED}{results}"

    assert row(train(tmp_path, layout), layout(report("fail")))["bits"] > 0


def test_a_correspondent_is_never_worse_than_a_stranger_though_no_lesson_was_known(tmp_path):
    command = train(tmp_path, lambda results: results + RECEIVED, replied_in=2030)
    friend, stranger = (row(command, report("pass"), who) for who in (FRIEND, "x@ham.example"))
    assert friend["bits"] <= stranger["bits"] < 0


def test_results_are_not_counted_again_as_words(above):
    def words(results):
        found = above.json("explain", stdin=made_up("ham", 99, headers=results + RECEIVED))
        return {word["word"] for word in found["words"]}

    assert words(report("pass")) == words(report("fail")) == words("")


def test_explain_sender_shows_the_graph_the_tables_and_the_hidden_node(above):
    passed, failed = (made_up("ham", 99, headers=report(r) + RECEIVED) for r in ("pass", "fail"))
    assert above.json("explain", "--sender", stdin=passed)["p_genuine"] > 0.9
    assert above.json("explain", "--sender", stdin=failed)["p_genuine"] < 0.1
    text = above.text("explain", "--sender", "--details")
    assert "genuine, aligned -> dmarc" in text
    assert "P(spf)" in text
