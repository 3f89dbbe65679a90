"""Each page holds the word "beans", which a browser either draws or does not."""

import random

import pytest

from spamscore.mail.read import read_message

HTML = "text/html; charset=utf-8"


def styled(*styles):
    return [f'<div style="{style}">beans</div>' for style in styles]


def under_rules(*sheets):
    page = "<div id=top><h1>a</h1> <p class='one two' data-k='x;y' lang=en><b>beans</b></p></div>"
    return [f"<style>{sheet}</style>{page}" for sheet in sheets]


def selected(*selectors):
    return under_rules(*(f"{selector}{{display:none}}" for selector in selectors))


def under_condition(*conditions):
    return under_rules(*(f"{condition}{{p{{display:none}}}}" for condition in conditions))


HIDDEN = [
    *selected(".one.two", "[data-k='x;y']", "p[data-k^=X i]", "h1 + p", "h1~p", "#top>*>b"),
    *selected("html body div p b", "p:nth-child(2)", "p:last-of-type", "p:not(.three)"),
    *selected(":is(h2, div p)", "div:has(> h1) b", ":root :where(p)", ".\\6f ne", "p:lang(en)"),
    *selected("p:not(:focus-within)", "a::before, p", "p:not(:hover)"),
    *under_rules(
        "p{display:none!important} #top p{display:block}",
        "p.one{display:none} div p{display:block}",
        ".one{display:none} :where(#top) p{display:block}",
        "p{display:block} p{display:none}",
        "i{content:'}/*'} p{display:none}",
        "@import url(data:,a;b); p{display:none}",
        "div{color:red; & p{display:none}}",
        "@layer low,high; @layer high{p{display:none}} @layer low{#top p{display:block}}",
        ":root{--a:var(--b);--b:none} p{display:var(--a)}",
        ":root{--ink:#fff;--INK:#000} p{color:var(--ink)}",
        "html{font-size:1px} body{font-size:16px} p{font-size:1rem}",
        "p{display:none",
    ),
    *under_condition("@media (width > 600px)", "@media print, (min-width:40em)"),
    *under_condition("@media not print", "@media not all and (max-width:480px)"),
    *under_condition("@media (400px <= width <= 4000px) and (orientation:landscape)"),
    *under_condition("@media (max-width:1px) or (min-resolution:1dppx)"),
    *under_condition("@media screen and (-webkit-min-device-pixel-ratio:0)"),
    *under_condition("@supports (display:grid)", "@supports not (display:nonesuch)"),
    *styled("display:var(--none,none)", "--w:255;color:rgb(var(--w),var(--w),var(--w))"),
    *styled("--f:0/0 a;font:var(--f)", "d\\69splay:n\\6f ne", "display:none;display:nonesuch"),
    *styled("font-size:calc(1em - 16px)", "font-size:min(1px,2em)", "font-size:0.01vw"),
    *styled("font-size:clamp(0px,-1rem,9px)", "font-size:calc((2px + 2px)/8)", "font-size:1e-2in"),
    *styled("opacity:calc(1 - 1)", "opacity:1%", "filter:opacity(0)", "zoom:0.01"),
    *styled("color:hsl(0deg 0 100)", "color:hwb(0 100% 0%)", "color:lab(100 0 0)"),
    *styled("color:oklch(1 0 0)", "color:color(display-p3 1 1 1)", "color:rgb(100% 255 255)"),
    *styled("color:rgb(0 0 0/0%)", "color:#00000005", "color:canvas", "color:#fff;color:nonesuch"),
    *styled("color:rgb(calc(200 + 55),255,255)", "color:color-mix(in srgb,#fff 99%,#000)"),
    *styled("color:tomato;background:#ff6347 none", "color:red;background:currentcolor"),
    *styled("color:lab(54.29 80.8 69.89);background:red", "-webkit-text-fill-color:transparent"),
    *styled("color:red;background:linear-gradient(red,#f00)", "color:#fff;background:#fff8"),
    *styled("clip-path:circle(0)", "clip-path:inset(0 0 100% 0)", "clip-path:polygon(0 0,0 0,0 0)"),
    *styled("position:fixed;clip:rect(9px,9px,9px,9px)", "width:0;overflow:clip"),
    *styled("height:calc(1px - 1px);overflow:auto", "line-height:0;overflow:hidden"),
    *styled("transform:rotate(1deg) scaleY(0.001)", "scale:0", "transform:matrix(0,0,0,0,0,0)"),
    *styled("transform:translateX(-200vw)", "transform:rotateX(90deg)", "translate:0 -9999px"),
    *styled("position:absolute;right:9999px", "margin:0 0 0 -100em", "text-indent:-9999px"),
    *styled("display:table-column-group", "content-visibility:hidden"),
    "<div style='opacity:.1'><div style='opacity:.1'>beans</div></div>",
    "<div style='font-size:30%'><div style='font-size:.3em'>beans</div></div>",
    "<div style='--s:0'><p style='font-size:var(--s)'>beans</p></div>",
    "<table bgcolor=00ff0z><tr><td><font color=lime>beans</font></table>",
    *(f"<{tag}>beans</{tag}>" for tag in ("dialog", "video", "audio", "progress", "rp")),
    "<details><summary>a</summary>beans</details>",
    "<div popover>beans</div>",
    "<svg><desc>beans</desc></svg>",
    "<svg><defs><text y=20>beans</text></defs></svg>",
    "<svg><text y=20 fill=none>beans</text></svg>",
    "<svg><g opacity=0><text y=20>beans</text></g></svg>",
]
SEEN = [
    *selected(".one.three", "h1 > p", "p + h1", "body > p", "p:hover", "p::before", "p:empty"),
    *selected("p, p:nonesuch", "p:nth-child(1)", "> p"),
    *under_rules(
        "p{display:none} p:not(#other){display:block}",
        "#top p{display:none} p{display:block!important}",
        "p{color:#fff} div:has(h1){background:navy}",
        "p{color:#fff;background:var(--b)} :root{--b:#000}",
        "@layer low{#top p{display:none}} p{display:block}",
        "@keyframes p{from{opacity:0}}",
        "p{content:';display:none;'}",
    ),
    *under_condition("@media (max-width:600px)", "@media not screen", "@media (min-width:9999px)"),
    *under_condition("@media (prefers-color-scheme:dark)", "@media not (nonesuch)"),
    *under_condition("@supports (-moz-appearance:none)"),
    *styled("font-size:max(0px,1em)", "font-size:calc(0px + 1rem)", "font-size:calc(1px + 1)"),
    *styled("font-size:var(--none)", "--a:var(--a);font-size:var(--a,16px)", "display:no/**/ne"),
    *styled("color:#fff;background:rgba(0,0,0,.5)", "color:#fff;text-shadow:0 0 1px #000"),
    *styled("color:#fff;background:linear-gradient(red,blue)", "color:oklch(.5 .1 90)"),
    *styled("color:transparent;background:red;background-clip:text", "clip:rect(0,0,0,0)"),
    *styled("clip-path:inset(1px round 50%)", "clip-path:polygon(0 0,100% 0,0 100%)"),
    *styled("height:0;min-height:2em;overflow:hidden", "height:0;padding:1em;overflow:hidden"),
    *styled("transform:scale(-1,1)", "margin-left:-9999px;margin:0"),
    "<span style='height:0;overflow:hidden;transform:scale(0)'>beans</span>",
    "<table><tr><td style='height:1px;overflow:hidden'>beans</table>",
    "<div style='font-size:1px'><p style='font-size:1600%'>beans</p></div>",
    "<div style='font-size:0'><button>beans</button></div>",
    "<div style='line-height:0;overflow:hidden'><p style='line-height:1'>beans</p></div>",
    "<dialog open>beans</dialog>",
    "<details><summary>beans</summary></details>",
    "<details open>beans</details>",
    "<noscript>beans</noscript>",
    "<svg viewBox='0 0 9 3'><text y=2 font-size=2>beans</text></svg>",
    "<svg><rect width=99 height=99 /><text y=20 fill=white>beans</text></svg>",
]


@pytest.mark.parametrize("page", HIDDEN)
def test_what_a_browser_does_not_draw_is_no_word(words, page):
    assert {"beans", "peas"} & words(f"<span style='font-size:9pt'>peas </span>{page}", HTML) == {
        "peas"
    }


@pytest.mark.parametrize("page", SEEN)
def test_what_a_browser_draws_is_read(words, page):
    assert "beans" in words(page, HTML)


def test_rules_reach_the_inline_tags_of_a_large_page(words):
    page = "<style>p:not(a) > b{display:none}</style>" + "<p>peas <b>beans</b></p>" * 1000
    assert {"beans", "peas"} & words(page, HTML) == {"peas"}


def test_a_selector_that_costs_too_much_is_a_word_and_spoils_no_other(words):
    sheet = "<style>:is(x div div div div div){color:red} p{display:none}</style>"
    found = words(sheet + "<div>" * 200 + "peas<p>beans", HTML)
    assert {"peas", "hidden:intricate-styles"} <= found and "beans" not in found


@pytest.mark.parametrize(
    "page",
    [
        "<bdo dir=RTL>sna<b>eb</b>\nsaep</bdo> soup",
        "<style>p{direction:rtl;unicode-bidi:isolate-override}</style><p>snaeb saep</p>soup",
        "<div dir=rtl>soup <bdo dir=rtl>snaeb <bdo dir=ltr>peas</bdo></bdo></div>",
    ],
)
def test_text_that_markup_reverses_reads_as_it_is_seen(words, page):
    assert {"peas", "beans", "soup"} <= words(page, HTML)


@pytest.mark.parametrize("seed", range(2))
def test_no_mutation_of_these_pages_raises(seed):
    chance = random.Random(seed)
    pages = HIDDEN + SEEN
    scraps = [*"(){}[]\\;:,&%/*-+\"' \0é²", "1e999", "9" * 400, "0", "none", "var(--a)", "\\d800"]
    for _ in range(4000):
        page, other = chance.choices(pages, k=2)
        for _ in range(chance.randint(1, 3)):
            start, borrowed = chance.randrange(len(page)), chance.randrange(len(other))
            new = chance.choice([other[borrowed : borrowed + 12], *chance.sample(scraps, 2), ""])
            page = page[:start] + new + page[start + chance.choice([0, 1, 3]) :] + " "
        assert read_message(f"Content-Type: text/html\n\n{page}".encode()).texts
