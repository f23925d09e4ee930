"""Every page of a chronicle that is full of awkward text, in headless Chromium."""

from urllib.parse import urldefrag

import pytest

from tests.support.chromium import chromium
from tests.support.chronicle import Chronicle, post_picture
from tests.support.game import Game

MARKUP = "\"'></title></svg><script>ran=1</script><img src=stray.png onerror=ran=1>"
LONG = "Llanfair" * 9

SURVEY = """({
    ran: "ran" in window,
    words: document.body.innerText,
    links: [...document.links].map(link => link.href),
    ids: [...document.querySelectorAll("[id]")].map(element => element.id),
    broken: [...document.images].filter(image => !image.naturalWidth).map(image => image.src),
    spilled: [...document.querySelectorAll("body *")]
        .filter(element => element.getBoundingClientRect().right > screenWidth + 0.5)
        .map(element => element.outerHTML.slice(0, 100)),
    scrolls: document.documentElement.scrollWidth > screenWidth,
})""".replace("screenWidth", "document.documentElement.clientWidth")


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as tab:
        # The pages' own ban on scripts must not be what passes these tests.
        tab.call("Page.setBypassCSP", enabled=True)
        yield tab


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    game = Game(tmp_path_factory.mktemp("browser") / "game", name=MARKUP)
    game.post("Ann", f"[[create: {MARKUP}]] [[belief goal: {MARKUP} | {LONG}]]")
    game.import_sheet("Bob", f"{LONG}\nKnacks\n- {MARKUP}\n- {LONG}: 1\n- {LONG}")
    game.qm(f"[[scene: {MARKUP} {LONG}]] {MARKUP} {LONG}\n\n```\n{LONG}{LONG}\n```")
    game.post("Bob", "[run](javascript:ran=1) ![seen](stray.png) [lost](nowhere.html)")
    rolled = game.post("Ann", f"[[40d20 vs 9 # {MARKUP}]] [[1d100 # {LONG}]] [[1d1000000]]")
    game.post("Ann", f"[[aloud: {MARKUP}]]")
    post_picture(game, "", name=MARKUP + LONG)
    game.qm(f"[[ballot: {MARKUP} {LONG}]]")
    game.post("Ann", f"[X] {MARKUP}\n[X] {LONG}")
    game.wait(days=400)
    game.qm("[[scene: The End]] [[close]]")
    game.qm(f"[[rule {rolled.id} vs 10]] [[undo {rolled.id + 1}: {MARKUP}]]")
    game.qm(f"[[award Ann goal fulfilled: {MARKUP}]] [[award Bob glory 100 dice 100]]")
    game.qm(f"[[lore {LONG}: {MARKUP} Ælfric’s inn]] [[premise: {MARKUP}]] [[loot: {LONG}]]")
    game.post("Ann", f"[[whisper qm: {MARKUP}]]")
    yield Chronicle(game, "Ann")
    game.campaign.database.close()


@pytest.fixture(scope="module")
def pages(tab, book):
    surveys = {}
    for page in book.folder.glob("*.html"):
        requests = tab.open(page, width=320)
        surveys[page.as_uri()] = tab.evaluate(SURVEY) | {"requests": requests}
    assert len(surveys) == 10
    return surveys


def test_a_page_asks_only_for_the_chronicles_own_files(pages, book):
    asked = {url for page in pages.values() for url in page["requests"]} - {"data:,"}
    assert asked == {file.as_uri() for file in book.folder.iterdir()}
    assert not any(page["broken"] for page in pages.values())


def test_every_link_resolves_and_every_page_is_linked(pages, book):
    links = {urldefrag(link) for page in pages.values() for link in page["links"]}
    files = {file.as_uri() for file in book.folder.iterdir() if file.suffix not in (".css", ".js")}
    assert {url for url, _ in links} == files
    assert not [(url, place) for url, place in links if place and place not in pages[url]["ids"]]


def test_nothing_overflows_a_phone(pages):
    assert not {url: p["spilled"] for url, p in pages.items() if p["spilled"] or p["scrolls"]}


def test_players_markup_is_shown_and_never_runs(pages):
    assert not any(page["ran"] for page in pages.values())
    assert all(MARKUP in page["words"] for page in pages.values())


def test_the_search_works_from_the_folder_and_shows_markup_as_text(tab, book):
    def found(words):
        return tab.evaluate(f"""
            words.value = "{words}"; words.dispatchEvent(new Event("input"));
            [...document.querySelectorAll("#found a")].map(link => [link.href, link.innerText])""")

    tab.call("Page.setBypassCSP", enabled=False)
    tab.open(book.folder / "search.html", width=320)
    ((link, shown),) = found("INN aelfric")
    assert "notebook.html#lore-" in link and MARKUP in shown
    assert found("elfric") == []
    assert any("scene-2.html#post-" in link for link, _ in found("whispers"))
    assert not any(tab.evaluate(SURVEY)[fault] for fault in ("ran", "spilled", "scrolls"))
    tab.call("Page.setBypassCSP", enabled=True)


def test_the_page_follows_the_readers_colour_scheme(tab, book):
    def brightness(scheme):
        tab.open(book.folder / "index.html", width=1200, scheme=scheme)
        return tab.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0]")

    assert brightness("dark") < 50 < 200 < brightness("light")
