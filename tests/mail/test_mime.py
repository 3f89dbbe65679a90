from base64 import b64encode, encodebytes

import pytest

from spamscore.mail.read import read_message
from spamscore.words import words_of

MIXED = "multipart/mixed; boundary=cut"


@pytest.mark.parametrize(
    ("label", "codec", "text", "word"),
    [
        ("ISO-8859-1", "cp1252", "un cœur", "cœur"),
        ('"windows-1251"', "cp1251", "ПОДАРОК", "подарок"),
        ("gb2312", "gbk", "朱镕基", "镕基"),
        ("gbk", "gb18030", "㐀好", "㐀好"),
        ("shift_jis", "cp932", "髙島屋", "髙島"),
        ("euc-kr", "cp949", "똠방 선물", "똠방"),
        ("ks_c_5601-1987", "cp949", "똠방 선물", "똠방"),
        ("iso-2022-jp", "iso2022_jp", "当選です", "当選"),
        ("iso-2022-kr", "iso2022_kr", "무료 선물", "선물"),
        ("hz-gb-2312", "hz", "免费", "免费"),
        ("utf-7", "utf-7", "süßes", "süsses"),
        ("utf-16", "utf-16", "grün", "grün"),
        ("us-ascii", "utf-8", "grün", "grün"),
        ("utf-8", "utf-16", "grün", "grün"),  # its byte-order mark outranks the label
        ("3Dkoi8-r", "koi8-r", "даром", "даром"),
    ],
)
def test_a_charset_is_read_as_widely_as_senders_write_it(words, label, codec, text, word):
    kind = f'text/plain; name="charset.txt"; charset={label}'
    assert word in words(encodebytes(text.encode(codec)), kind, "base64")


@pytest.mark.parametrize("label", ["rot13", "hex", "idna", "unicode_escape", "default", "ü"])
def test_a_label_that_is_no_charset_is_damage_and_the_text_is_read(words, label):
    assert {"beans", "damage:unknown-charset"} <= words("beans", f"text/plain; charset={label}")


@pytest.mark.parametrize(
    "meta", ["charset=Windows-1251", 'http-equiv=Content-Type content="text/html; charset=cp1251"']
)
def test_html_without_a_label_is_read_in_the_charset_of_its_meta_tag(words, meta):
    page = f"<meta {meta}><p>подарок"
    assert "подарок" in words(page.encode("cp1251"), "text/html")
    assert "подарок" in words(page.encode(), "text/html; charset=utf-8")


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("base64", b64encode(b"fresh b") + b"\n" + b64encode(b"eans")),
        ("base64", b64encode(b"fresh beans").rstrip(b"=")),
        ("base64", b"ZnJl!c2gg*YmVh\nbnM="),
        ("base64", b"ZnJl c2gg YmVh bnM="),
        ("base64", b64encode(b"fresh") + b"\n______\nbeans"),
        ("base64", b64encode(b"fresh") + b"\n\nbeans list"),
        ("base64", b"Only fresh beans, never encoded."),
        (" BASE64 (comment)", b64encode(b"fresh beans")),
        ("quoted-printable", b"fr=65sh be=  \nans"),
        ("Quoted-Printable;", b"fresh =ZZ beans ="),
        ("8-bits", b"fresh beans"),
    ],
)
def test_a_damaged_transfer_encoding_costs_no_words(words, encoding, body):
    assert {"fresh", "beans"} <= words(body, encoding=encoding)


def test_damage_is_a_word_and_sound_mail_has_none(words):
    assert "damage:base64" in words("ZnJl!c2g", encoding="base64")
    assert "damage:quoted-printable" in words("a =ZZ", encoding="quoted-printable")
    assert "damage:wrong-charset" in words(b"caf\xe9 au lait")
    assert not [word for word in words("ZnJlc2g=", encoding="base64") if "damage" in word]


@pytest.mark.parametrize(
    "subject",
    [
        b"=?utf-8?q?gr=C3?=\n =?UTF-8?Q?=BCne_bohnen?=",
        b"=?utf-8?b?!!!?= =?iso-8859-1*de?q?_gr=FCne?= bohnen",
        b"=?utf-8?b?Z3LDvG5lIGJvaG5lbg?=",
        b"=?nonesuch?q?gr=C3=BCne bohnen?=",
        b"gr\xc3\xbcne bohnen",
        b"gr\xfcne bohnen",
    ],
)
def test_a_subject_is_read_however_it_is_encoded(words, subject):
    found = words(kind="text/plain; charset=latin1", headers=b"Subject: %s\n" % subject)
    assert {"subject:grüne", "subject:bohnen"} <= found


@pytest.mark.parametrize(
    "raw",
    [
        "To: a@example.org\nSubject\t: rota\n\nbeans",
        "To: a@example.org\na stray line\nSubject: rota\n\nbeans",
        "Subject: rota\nfresh beans\nnote: today\n\nmore",
        "Subject: rota\nhttp://example.org/beans\n",
        " folded from nowhere\nSubject: rota\n\nbeans",
        "\n\nSubject: rota\n\nbeans",
        "From: <>, (((\nTo: :;@\nSubject: rota\n\nbeans",
        "Subject: rota\rTo: a@example.org\r\rbeans\r",
        'Subject: rota\nContent-Type: "text / html"\n\nbe<b>ans',
        "Subject: rota\nContent-Type: text\n\nbeans",
    ],
)
def test_a_bad_header_line_costs_neither_headers_nor_text(ended, raw):
    assert {"subject:rota", "beans"} <= set(words_of(read_message(ended(raw))))


@pytest.mark.parametrize(
    ("kind", "body", "damage"),
    [
        (MIXED, "--other\n\nbeans\n--other--", "boundary-never-used"),
        (MIXED, "--cut\n\nbeans", "boundary-never-closed"),
        (MIXED, "--cut\nContent-Type: text/plain\nbeans\n--cut--", "no-empty-line"),
        (MIXED, "--cut--\nbeans", "boundary-never-used"),
        ("multipart/mixed", "beans", "no-boundary"),
    ],
)
def test_a_failed_boundary_is_damage_and_the_text_is_read(words, kind, body, damage):
    assert {"beans", f"damage:{damage}"} <= words(body, kind)


def test_an_attached_message_is_read_even_in_base64(words):
    inner = b"Subject: ***SPAM*** rota\nContent-Type: text/html\n\nbe<i>ans\n"
    part = b"--cut\nContent-Type: message/rfc822; name=old.eml\n%s\n%s--cut--\n"
    for found in (
        words(part % (b"", inner), MIXED),
        words(part % (b"Content-Transfer-Encoding: base64\n", encodebytes(inner)), MIXED),
    ):
        assert {"rota", "beans", "attachment:.eml"} <= found
        assert "spam" not in found
    assert "beans" in words(encodebytes(inner), "message/rfc822", "base64")


@pytest.mark.parametrize(
    "name",
    [
        'filename="pläne.ZIP"',
        "filename*=iso-8859-1''pl%E4ne.zip",
        "filename*0*=utf-8''pl%C3%A4; filename*1=ne.zip",
        'filename="=?utf-8?q?pl=C3=A4ne.zip?="',
    ],
)
def test_an_attachment_gives_its_type_and_name_but_not_its_content(words, name):
    head = f"Content-Type: application/zip\nContent-Disposition: attachment; {name}"
    found = words(f"--cut\n{head}\n\nbeans\n--cut--", MIXED)
    assert {"attachment:application/zip", "attachment:pläne", "attachment:.zip"} <= found
    assert "beans" not in found


@pytest.mark.parametrize(
    ("kind", "header"),
    [(MIXED, "Content-Type : text/plain"), (MIXED, "stray"), (MIXED.replace(";", ""), "X-A: b")],
)
def test_a_bad_header_does_not_leave_a_part_undecoded(words, kind, header):
    part = f"--cut\n{header}\nContent-Transfer-Encoding: base64\n\nYmVhbnM=\n--cut--"
    assert "beans" in words(part, kind)
