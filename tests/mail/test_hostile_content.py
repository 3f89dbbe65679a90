"""Styles, links and attachments that would take minutes or gigabytes if a step were unbounded."""

import resource
import zlib
from base64 import encodebytes

import pytest
from support import Spamscore

from spamscore.mail.limits import MIB

DEEP = "<div>" * 5000
WIDE = "<p class=a>b</p>" * 10_000


def numbered(pattern, count):
    return "".join(pattern.replace("N", str(n)).replace("M", str(n + 1)) for n in range(count))


def page(sheet, body):
    return "text/html", f"<style>{sheet}</style>{body}"


def bomb():
    packer = zlib.compressobj()
    packed = b"".join(packer.compress(bytes(MIB)) for _ in range(100)) + packer.flush()
    return b"%PDF-1.7" + b"/ObjStm stream\n%s\nendstream" % packed * 7


SHAPES = {
    "descendants": lambda: page(numbered("xN div div div div div div{color:red}", 5000), DEEP),
    "matching descendants": lambda: page(f"{'div ' * 100}{{color:red}}" * 1000, DEEP),
    "siblings": lambda: page(numbered("p ~ p ~ p ~ p:not(.bN){color:red}", 5000), WIDE),
    "nested selectors": lambda: page(":is(x div div div){top:0} :has(:has(:has(x))){top:0}", DEEP),
    "escaped selectors": lambda: page(r":h\61s(:h\61s(:h\61s(x))){color:red}", DEEP),
    "counting selectors": lambda: page(numbered("p:nth-last-child(N){color:red}", 9000), WIDE),
    "long attribute": lambda: page(
        numbered("p:is([title*=aaaaN] > *){color:red}", 3000), f"<div title={'a' * 600_000}>{WIDE}"
    ),
    "rules for all": lambda: page(numbered("*{width:Npx}", 40_000), WIDE),
    "nested rules": lambda: page("&&,&&,p{color:red;" * 40_000, WIDE),
    "brackets": lambda: page(
        f"{':not(' * 50_000}{{color:red}} @media {'(' * 900}{{}}", f"<p style='top:{'(' * 900}'>"
    ),
    "unclosed strings": lambda: page('url(\\"/*' * 100_000, "<p style='" + '"\\' * 100_000 + "'>"),
    "doubling variables": lambda: page(
        f"*{{{numbered('--vN:var(--vM)var(--vM);', 35)}--v35:;font:var(--v0)}}", WIDE
    ),
    "many variables": lambda: page(
        f"*{{{numbered('--vN:0;', 30_000)}}}", numbered("<div style='--N:0;top:var(--x)'>", 9000)
    ),
    "sums": lambda: page(
        f"*{{font-size:calc({'0px + ' * 140}1em);clip-path:polygon({'1em 1%,' * 120}0 0)}}",
        numbered("<p style='color:#1N'>", 20_000),
    ),
    "colours": lambda: page("", numbered("<p style='color:lab(N 0 0)'>a", 20_000)),
    "folded details": lambda: page("", "<details><summary>" * 10_000),
    "nested overrides": lambda: ("text/plain", "\u202eab" * 200_000),
    "open armour": lambda: ("text/plain", "-----BEGIN PGP MESSAGE-----\n" * 30_000),
    "long armour": lambda: (
        "text/plain",
        "-----BEGIN PGP MESSAGE-----" + ("a" * 50 + " ") * 15_000 + "!",
    ),
    "nested links": lambda: (
        "text/plain",
        numbered(f"https://N.example/{'?u=http%253A//a.example/' * 100} ", 400),
    ),
    "comments before markup": lambda: ("application/octet-stream", "<!---->" * 100_000),
    "calendar parameters": lambda: ("text/calendar", "BEGIN:VEVENT\nSUMMARY" + ';"' * 300_000),
    "packed zeros": lambda: ("application/pdf", bomb()),
    "PDF markers": lambda: ("application/pdf", "/ObjStm/URI 1 0 R/URI(\\" * 30_000),
    "PDF strings": lambda: ("application/pdf", "/URI 1 0 R" + "(\\(" * 200_000),
}


def confine():
    resource.setrlimit(resource.RLIMIT_AS, (1024 * MIB, 1024 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))  # so that a runaway fails and does not hang


@pytest.mark.parametrize("shape", SHAPES)
def test_hostile_content_is_scored_and_the_text_before_it_is_read(sample_home, shape):
    kind, content = SHAPES[shape]()
    head = f"Content-Type: {kind}\n".encode()
    if isinstance(content, bytes):
        part = head + b"Content-Transfer-Encoding: base64\n\n" + encodebytes(content)
    else:
        part = head + b"\n" + content.encode()
    raw = b"Subject: rota\nContent-Type: multipart/mixed; boundary=cut\n\n--cut\n\nbeans\n"
    raw += b"\n--cut\n%s" % part * 3 + b"\n--cut--\n"
    done = Spamscore(sample_home).run("explain", "--json", stdin=raw, preexec_fn=confine)
    assert b'"beans"' in done.stdout and not done.stderr
