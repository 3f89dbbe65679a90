import pytest

HTML = "text/html; charset=utf-8"


@pytest.mark.parametrize(
    "page",
    [
        "b<b>ar</b><!-- x -->ga<span></span><nonesuch>in",
        "bar<span hidden>zz</span>g&#97;<wbr>in",
        "bar<div style='display:inline'>gain</div>",
        "a<p>bargain</p>b",
        "a<br>bargain<hr>b",
        "<table><tr><td>a<td>bargain<tr><td>b",
        "a<span style='display:block'>bargain</span>b",
        "<![if !mso]>bargain<![endif]>",
        "<html><body></body></html>bargain",
    ],
)
def test_blocks_split_words_and_inline_markup_does_not(words, page):
    assert "bargain" in words(page, HTML)


@pytest.mark.parametrize(
    "style",
    [
        "DISPLAY : None",
        "display:/**/none",
        "display:none!important;display:block",
        "visibility:hidden",
        "opacity:0",
        "font-size:1px",
        "font:0/0 a",
        "color:#FEFEFE",
        "color:rgb(100%,100%,100%)",
        "color:rgba(0,0,0,0)",
        "color:#0000",
        "color:navy;background:#000080",
        "max-height:0;overflow:hidden",
        "height:1px;overflow-y:hidden",
        "position:absolute;left:-9999px",
        "position:absolute;clip:rect(0 0 0 0)",
    ],
)
def test_text_that_a_style_hides_is_no_word(words, style):
    found = words(f"<div style='{style}'><b>agenda</b></div>bargain", HTML)
    assert {"bargain", "hidden:text"} <= found
    assert "agenda" not in found


@pytest.mark.parametrize(
    "page",
    [
        "<font color=ffffff>agenda</font>",
        "<table bgcolor=black><tr><td>agenda</table>",
        "<style>.a{display:none}</style><p class='b A'>agenda</p>",
        "<style>#a p{font-size:0}</style><div id=a><div><p>agenda</div></div>",
        "<style>div > p{display:none}</style><div><p>agenda</div>",
        "<style>@media screen{p{display:none}}</style><p>agenda</p>",
        "<style>#a{display:none} p{display:block}</style><p id=a>agenda</p>",
        "<title>agenda</title><script>agenda</script><template>agenda</template>",
    ],
)
def test_text_that_the_page_hides_is_no_word(words, page):
    assert {"agenda", "bargain"} & words(f"{page} bargain", HTML) == {"bargain"}


@pytest.mark.parametrize(
    "page",
    [
        "<div style='font-size:0'><p style='font-size:1rem'>beans",
        "<div style='visibility:hidden'><p style='visibility:visible'>beans",
        "<div style='background:teal'><p style='color:white'>beans",
        "<div style='background:#fff url(a.png)'><p style='color:white'>beans",
        "<p style='display:block !important;display:none'>beans",
        "<p style='left:-9999px;height:0;font-size:-1px'>beans",
        "<style>@media (max-width:480px){p{display:none}}</style><p>beans",
        "<style media=print>p{display:none}</style><p>beans",
        "<style>@media (min-width:600px){p{display:block!important}}</style><p hidden>beans",
        "<style>.a p{color:#fff}</style><div class=a style='background:#000'><p>beans",
        "<style>.a p, .b>p{display:none}</style><i class=a></i><div class=b><div><p>beans",
        "<style>[data-a]{background:#000}</style><p data-a style='color:#fff'>beans",
    ],
)
def test_text_that_only_seems_hidden_is_read(words, page):
    assert "beans" in words(page, HTML)


@pytest.mark.parametrize("order", [1, -1])
def test_only_the_html_alternative_is_read(words, order):
    def with_plain(text):
        parts = [f"\n{text}\n", "Content-Type: text/html\n\ncheap bargain\n"][::order]
        return words(f"--c\n{parts[0]}--c\n{parts[1]}--c--", "multipart/alternative; boundary=c")

    decoy = with_plain("agenda minutes")
    assert decoy - with_plain("cheap bargain") == {"hidden:unrelated-plain-part"}
    assert {"agenda", "bargain"} & decoy == {"bargain"}


@pytest.mark.parametrize(
    "text",
    [
        "b\u200dar\u2060ga\u00adi\ufeffn",
        "bar\u202d\U000e0041\u034fgain",
        "ＢＡＲＧＡＩＮ",
        "𝓫𝓪𝓻𝓰𝓪𝓲𝓷",
        "ⓑⓐⓡⓖⓐⓘⓝ",
        "🅱\ufe0f🅰🆁🅶🅰🅸🅽",
        "ʙᴀʀɢᴀɪɴ",
        "b\u0332a\u0332rgain",
        "bаrgаіn",
        "ΒΑRGΑΙΝ",
        "ꓐᎪrɡain",
        "bargain™",
    ],
)
def test_a_disguised_word_folds_to_the_plain_one(words, text):
    assert "bargain" in words(f"a {text}!")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Хорошо, сор и роса", "хорошо сор роса"),
        ("cкидкa", "скидка"),
        ("ΚΑΙ το νερό, 5 µm", "και το νερό μm"),
        ("限定セール中", "限定 定セ セー ール ル中"),
        ("买iPhone手机", "买 iphone 手机"),
        ("ของขวัญ", "ขอ อง งข"),
        ("இலவசம் பரிசு", "இலவசம் பரிசு"),
        ("cafe\u0301—the\u0301", "café thé"),
    ],
)
def test_each_script_gives_its_own_words(words, text, expected):
    assert set(expected.split()) <= words(text)


@pytest.mark.parametrize(
    "page",
    [
        "<a href='HTTPS://Shop.Example.com.:8080/x'><img src=cid:1></a>",
        "<a href='http://bank.example@shop.example.com'></a>",
        "<a href=' http://sh%6fp.exam\nple.com\\x'></a>",
        pytest.param(f"<a href='http://{'a' * 400}@shop.example.com'></a>", id="long user"),
        "<base href='http://shop.example.com/'><a href=x></a>",
        "<img src='//shop.example.com/a.png'>",
        "(see https://shop.example.com).",
    ],
)
def test_a_link_gives_its_real_host_and_the_domains_above(words, page):
    found = {word for word in words(page, HTML) if word.startswith("url:")}
    assert found == {"url:shop.example.com", "url:example.com", "url:com"}


@pytest.mark.parametrize(
    ("shown", "differs"),
    [
        ("https://bank.example/login", True),
        ("<b>ba\u200bnk</b>.example", True),
        ("www.example.com", False),
        ("Sign in.", False),
    ],
)
def test_a_shown_address_that_is_not_the_target_is_a_word(words, shown, differs):
    found = words(f"<a href='http://go.example.com/'>{shown}</a>", HTML)
    assert ("url:shown-differs" in found) == differs


@pytest.mark.parametrize(
    "text",
    [
        "a \u202esllip paehc\u202c today",
        "\u202esllip paehc\ntoday",
        "\u202eyadot \u202dpills\u202c paehc",
        "ᴄʜᴇᴀᴩ ᴘɪʟʟs ᴛᴏᴅᴀʏ",
    ],
)
def test_reversed_and_small_capital_text_reads_as_it_is_seen(words, text):
    assert {"cheap", "pills", "today"} <= words(text)


def test_letters_that_small_capitals_borrow_stay_themselves_elsewhere(words):
    assert {"quick", "offer", "ғана", "hǫfn"} <= words("ǫᴜɪᴄᴋ ᴏғғᴇʀ ғана hǫfn")


def test_an_override_is_followed_in_headers_and_leaves_hebrew_alone(words):
    found = words("\u202eשלום", headers="Subject: \u202eniagrab\n")
    assert {"שלום", "subject:bargain"} <= found


@pytest.mark.parametrize("quoting", ["", "> "])
@pytest.mark.parametrize("kind", ["PGP MESSAGE", "PGP SIGNATURE", "AGE ENCRYPTED FILE"])
def test_ciphertext_is_not_words_but_text_in_its_armour_is(words, kind, quoting):
    def armoured(*lines):
        lines = [f"-----BEGIN {kind}-----", "cheap pills", "", *lines, f"-----END {kind}-----"]
        return words("".join(f"{quoting}{line}\n" for line in lines) + "today")

    found = armoured(*["Zm9v+YmFy/cXV4ab" * 4] * 3, "aGk/Qw==", "=x9Zq")
    assert found == armoured()
    assert {"cheap", "pills", "today"} <= found
