import zlib
from base64 import encodebytes

import pytest

PAGE = "<html><p>bargain</p><i hidden>agenda</i><a href='https://shop.example/'>go</a>"
INVITATION = (
    "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:serial\nSUMMARY;LANGUAGE=en:bar\n gain\n"
    'DESCRIPTION;ALTREP="cid:x":cheap\\npills\\, now\nURL:https://sh\n\top.example/\n'
    "X-ALT-DESC;FMTTYPE=text/html:<b>today</b>\nEND:VEVENT\nEND:VCALENDAR\n"
)


@pytest.fixture
def attached(words):
    def of(content, kind="application/octet-stream", name="file"):
        data = content if isinstance(content, bytes) else content.encode()
        return words(
            f"--c\n\nhello\n--c\nContent-Type: {kind}\nContent-Transfer-Encoding: base64\n"
            f"Content-Disposition: attachment; filename={name}\n\n"
            f"{encodebytes(data).decode()}--c--\n",
            "multipart/mixed; boundary=c",
        )

    return of


@pytest.mark.parametrize(
    ("content", "kind", "name"),
    [
        (PAGE, "application/octet-stream", "file"),
        (PAGE, "image/png", "file.png"),
        (PAGE, "application/pdf", "file.bin"),
        (PAGE, "text/plain", "file.HTM"),
        (f"x {PAGE}", "application/x-thing", "file.shtml"),
        (f"<?xml version='1.0'?>{PAGE}", "application/xhtml+xml", "file"),
        (PAGE.encode("utf-16"), "application/octet-stream", "file"),
        pytest.param(f"<!--{'x' * 200_000}-->{PAGE}", "text/html", "file", id="after filler"),
    ],
)
def test_an_attached_page_is_read_under_any_type(attached, content, kind, name):
    found = attached(content, kind, name)
    assert {"bargain", "url:shop.example", f"attachment:{kind}"} <= found
    assert not found & {"agenda", "href"}


def test_other_files_give_no_text(attached):
    assert "bargain" not in attached(b"PK\x03\x04" + PAGE.encode(), name="file.zip")


@pytest.mark.parametrize("kind", ["text/calendar", "application/ics", "application/octet-stream"])
def test_an_invitation_gives_what_is_shown_of_it(attached, kind):
    found = attached(INVITATION.replace("\n", "\r\n"), kind)
    assert {"bargain", "cheap", "pills", "today", "url:shop.example"} <= found
    assert not found & {"vevent", "serial", "npills", "language"}


def test_an_invitation_is_read_beside_the_text(words):
    body = f"--c\n\nhello\n--c\nContent-Type: text/calendar\n\n{INVITATION}--c--\n"
    assert {"hello", "bargain"} <= words(body, "multipart/alternative; boundary=c")


def packed(objects):
    return b"<</Type/ObjStm/Filter/FlateDecode>>stream\r\n%s\nendstream" % zlib.compress(objects)


@pytest.mark.parametrize(
    "objects",
    [
        b"<</S/URI/URI(https://shop.example/a(1))>>",
        b"<</URI (\\150ttps:\\/\\/shop\\056ex\\\nample/)>>",
        b"<</URI <%s>>>" % b"https://shop.example/".hex(" ").encode(),
        b"<</URI <%s>>>" % "\ufeffhttps://shop.example/".encode("utf-16-be").hex().encode(),
        b"<</#55R#49(https://shop.example/)>>",
        b"<</URI 7 0 R>> endobj 7 0 obj (https://shop.example/)",
        packed(b"<</A<</URI(https://shop.example/)>>>>"),
        b"<</Type/ObjStm>>stream\nbroken\nendstream" + packed(b"/URI(https://shop.example/)"),
    ],
    ids=range(8),
)
@pytest.mark.parametrize("kind", ["application/pdf", "application/octet-stream"])
def test_a_pdf_gives_its_links_and_nothing_else(attached, objects, kind):
    found = attached(b"%PDF-1.7\n<x xmlns='http://ns.test/'> 1 0 obj " + objects, kind)
    assert "url:shop.example" in found
    assert not found & {"url:ns.test", "obj"}


@pytest.mark.parametrize(
    "page",
    [
        "<meta http-equiv=Refresh content=\"2; URL = 'https://shop.example/'\">",
        "<meta http-equiv=refresh content='0,https://shop.example/'>",
        "<script>window.location.href = 'https://shop.example/'</script>",
        "<body onload='location.replace(\"https://shop.example/\")'>",
        "<iframe src='https://shop.example/'></iframe>",
    ],
)
def test_a_page_that_only_forwards_gives_where_to(attached, page):
    assert "url:shop.example" in attached(page)


@pytest.mark.parametrize("kind", ["image/svg+xml", "application/octet-stream"])
def test_a_drawing_gives_its_text_and_links(attached, kind):
    found = attached(
        "<?xml version='1.0'?><svg xmlns='http://www.w3.org/2000/svg'><title/>"
        "<a xlink:href='https://shop.example/'><text>ch<tspan>eap</tspan></text>"
        "<text><![CDATA[pills]]></text></a><metadata>agenda</metadata></svg>",
        kind,
    )
    assert {"cheap", "pills", "url:shop.example"} <= found
    assert not found & {"agenda", "url:w3.org", "hidden:text"}
