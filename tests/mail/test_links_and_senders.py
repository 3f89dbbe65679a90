from base64 import urlsafe_b64encode
from urllib.parse import quote

import pytest

HTML = "text/html; charset=utf-8"
SHOP = "https://shop.example.com/basket?item=1"


def safe_link(target):
    return f"https://nam02.safelinks.protection.outlook.com/?url={quote(target, safe='')}&data=05"


def through_google(target):
    return f"https://www.google.com/url?sa=t&q={quote(target, safe='')}&usg=x"


GATEWAYS = [
    safe_link(SHOP),
    safe_link(safe_link(SHOP)),
    "https://urldefense.proofpoint.com/v2/url?u=https-3A__shop.example.com_basket&d=DwM&c=x",
    "https://urldefense.com/v3/__https://shop.example.com/basket__;!!Ab$",
    safe_link("https://urldefense.com/v3/__https:/shop.example.com/basket__;!!Ab$"),
    f"https://linkprotect.cudasvc.com/url?a={quote(SHOP, safe='')}&c=E",
    f"https://secure-web.cisco.com/{'1x' * 200}/{quote(SHOP, safe='')}",
    "https://protect-eu.mimecast.com/s/AbCd?domain=shop.example.com",
]
REDIRECTORS = [
    through_google(SHOP),
    safe_link(through_google(SHOP)),
    "https://www.google.co.uk/amp/s/shop.example.com/basket",
    "https://shop-example-com.cdn.ampproject.org/c/s/shop.example.com/basket",
    "https://shop-example-com.translate.goog/basket?_x_tr_sl=auto",
    f"https://www.bing.com/ck/a?p=1&u=a1{urlsafe_b64encode(SHOP.encode()).decode().rstrip('=')}",
]
OTHER_SITES = [
    f"https://go.example.net/out?to={SHOP}",
    f"https://go.example.net/out?to={quote(quote(SHOP, safe=''))}",
    f"https://go.example.net/L0/{quote(SHOP, safe='')}/1/0100",
    "https://go.example.net/out?to=www.shop.example.com",
]


@pytest.mark.parametrize("link", GATEWAYS + REDIRECTORS + OTHER_SITES)
def test_a_wrapped_link_gives_the_site_that_it_leads_to(words, link):
    assert "url:shop.example.com" in words(f"<a href='{link}'>Open</a>", HTML)
    assert "url:shop.example.com" in words(f"Open {link} now")


@pytest.mark.parametrize("link", GATEWAYS)
def test_a_gateway_leaves_no_host_of_its_own(words, link):
    found = {word for word in words(f"<a href='{link}'>Open</a>", HTML) if word.startswith("url:")}
    assert found == {"url:shop.example.com", "url:example.com", "url:com"}


@pytest.mark.parametrize("link", GATEWAYS + REDIRECTORS + OTHER_SITES)
def test_only_a_known_forwarder_is_believed_to_lead_where_its_text_says(words, link):
    honest = words(f"<a href='{link}'>shop.example.com</a>", HTML)
    assert ("url:shown-differs" in honest) == (link in OTHER_SITES)
    assert ("url:go.example.net" in honest) == (link in OTHER_SITES)
    assert "url:shown-differs" in words(f"<a href='{link}'>bank.example</a>", HTML)


@pytest.mark.parametrize("host", ["bücher.example", "пример.рф", "straße.example"])
def test_a_host_is_the_same_in_punycode_and_in_unicode(words, host):
    encoded = ".".join(
        label if label.isascii() else f"xn--{label.encode('punycode').decode()}"
        for label in host.split(".")
    )
    for target, shown in [(host, encoded), (encoded, host)]:
        found = words(f"<a href='https://{target}/'>{shown}</a>", HTML)
        assert f"url:{encoded}" in found and "url:shown-differs" not in found
        assert "url:shown-differs" in words(f"<a href='https://a.example/'>{shown}</a>", HTML)


def test_a_look_alike_host_is_another_host(words):
    found = words("<a href='https://bаnk.example/'>bank.example</a>", HTML)
    assert "url:shown-differs" in found and "url:bank.example" not in found


@pytest.mark.parametrize(
    "sender",
    [
        '"kim@club.test" <deals@shop.example>',
        '"Kim <kim@club.test>" <deals@shop.example>',
        '"Kim \\" kim@club.test" <deals@shop.example>',
        "kim@club.test <deals@shop.example>",
        "kim@club.test, Kim <deals@shop.example>",
        "Kim <kim@club.test> <deals@shop.example>",
        "deals@shop.example (kim@club.test)",
        "=?utf-8?q?kim@club.test?= <deals@shop.example>",
        "=?utf-8?b?a2ltQGNsdWIudGVzdA==?= <deals@shop.example>",
        pytest.param(f'"kim@club.test{" " * 600}" <deals@shop.example>', id="long name"),
    ],
)
def test_an_address_in_the_display_name_earns_nothing(words, sender):
    found = words(headers=f"From: {sender}\n")
    assert {"from:deals@shop.example", "from:address-in-name"} <= found
    assert not found & {"from:kim@club.test", "from:club.test", "from:test", "from:club"}


def test_a_name_may_repeat_the_real_address(words):
    found = words(headers='From: "Kim@club.test" <kim@club.test>\n')
    assert "from:kim@club.test" in found and "from:address-in-name" not in found
