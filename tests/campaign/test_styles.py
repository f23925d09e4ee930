from selectolax.lexbor import LexborHTMLParser


def test_a_mail_keeps_its_look_without_its_style_block(game):
    game.post("Ann", "[[1d6 vs 1]]")
    page = LexborHTMLParser(game.sent("ann")[0].html)
    assert "background:#e0efdc" in page.css_first(".won").attributes["style"]
    block = page.css_first("style").text()
    assert block.startswith("@media (prefers-color-scheme:dark)")
    assert "#24392a!important" in block


def test_a_campaigns_own_styles_are_inlined(game):
    (game.folder / "templates/parts").mkdir()
    (game.folder / "templates/parts/style.css").write_text("h1{color:teal}")
    game.reopen()
    game.post("Ann", "a{b:c} <style>d{e:f}</style>")
    page = LexborHTMLParser(game.sent("ann")[0].html)
    assert page.css_first("h1").attributes["style"] == "color:teal"
    assert "a{b:c} <style>d{e:f}</style>" in page.body.text()
