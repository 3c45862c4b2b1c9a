import re
import warnings
from base64 import b64decode
from xml.etree import ElementTree

import pandas as pd
import pytest
from matplotlib import font_manager

from heatbench.base.figures import _CJK_FONTS, label, save_figure
from heatbench.report.glossary import GlossaryEntry
from heatbench.report.page import Chart, Details, Notice, Paragraph, Section, Table, number, write_page

MARKUP = "<script>alert(1)</script>"


def titled(text):
    return lambda figure: figure.subplots().set(title=text, xscale="log", xlim=(100, 100_000))


def texts(svg):
    return [node.text for node in ElementTree.parse(svg).findall(".//{*}text")]


def test_users_text_stays_text_in_every_block(tmp_path):
    table = Table(pd.DataFrame({MARKUP: [MARKUP]}), MARKUP)
    blocks = [Paragraph(MARKUP), Notice(MARKUP), Details(MARKUP, [table]), Chart("../x", MARKUP, titled("a"))]
    page = write_page(tmp_path / "out" / "page.html", MARKUP, [Section(MARKUP, blocks, [MARKUP])], MARKUP)
    html = page.read_text(encoding="utf-8")
    assert "<script" not in html
    assert html.count("&lt;script&gt;") >= 12
    saved = [path for path in tmp_path.rglob("*") if path.suffix in (".svg", ".png")]
    assert [path.parent for path in saved] == [tmp_path / "out" / "figures"] * 2


@pytest.mark.parametrize("name", ["$x^$ \\frac", "哈尔滨", "<b>&"])
def test_a_figure_keeps_a_name_as_text_and_writes_log_ticks_plainly(tmp_path, name):
    with warnings.catch_warnings(action="error"):
        svg = save_figure(titled(name), tmp_path / "figure.v1", (3, 2))
    assert {name, "1,000", "100,000"} <= set(texts(svg))
    assert (tmp_path / "figure.v1.png").read_bytes().startswith(b"\x89PNG")


def test_chinese_names_are_drawn_not_boxed(tmp_path):
    if not set(_CJK_FONTS) & set(font_manager.get_font_names()):
        pytest.skip("no CJK font is installed")
    # Both names would be the same two boxes if their glyphs were missing.
    pictures = [
        save_figure(titled(n), tmp_path / "f", (3, 2)).with_suffix(".png").read_bytes() for n in ("北京", "上海")
    ]
    assert pictures[0] != pictures[1]


def test_a_label_is_valid_xml_short_and_shown_in_legends(tmp_path):
    def draw(figure):
        axes = figure.subplots()
        axes.plot([1], label=label("_a\x07" + "b" * 500))
        axes.legend()

    (shown,) = [text for text in texts(save_figure(draw, tmp_path / "f", (4, 2))) if "_a" in text]
    assert len(shown) < 32


def test_a_long_table_says_what_it_leaves_out(tmp_path):
    page = write_page(tmp_path / "page.html", "t", [Section("s", [Table(pd.DataFrame({"n": range(5000)}))])])
    assert "4800 more rows are not shown" in (html := page.read_text(encoding="utf-8"))
    assert b64decode(re.search(r'text/csv;base64,(.*?)"', html)[1]).split() == [b"n", *(b"%d" % n for n in range(5000))]


def test_a_name_is_explained_once_where_it_first_appears(tmp_path):
    terms = [GlossaryEntry("paper", "one model"), GlossaryEntry("paper-linear", "another")]
    sections = [Section("s", [], ["paper-linear wins", "paper-linear again"], terms=terms)] * 2
    html = write_page(tmp_path / "page.html", "t", sections).read_text(encoding="utf-8")
    order = ["wins", "another", "again", "one model"]
    assert list(dict.fromkeys(re.findall("|".join(order), html))) == order
    assert html.count("<dt>") == 2


def test_a_quantity_is_kept_on_one_line(tmp_path):
    text = "From 1,200.5 kWh/m² at 90 % in 3 hotels, in W/m²K [K h]"
    html = write_page(tmp_path / "page.html", "t", [Section("s", [Paragraph(text)])]).read_text(encoding="utf-8")
    assert re.findall('"unit">(.*?)<', html) == ["1,200.5 kWh/m²", "90 %", "W/m²K", "[K h]"]


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (0.5, "0.500"), (12.345, "12.3"), (99.96, "100"), (1234.5, "1,234"), (1e-9, "0")],
)
def test_numbers_have_three_digits(value, text):
    assert number(value) == text


def test_a_page_cites_only_the_papers_that_it_mentions(tmp_path):
    section = Section("Fit", [Paragraph("The heating paper's regression did <worse>.")])
    html = write_page(tmp_path / "page.html", "Title", [section]).read_text(encoding="utf-8")
    assert re.findall(r"doi:\S+\d", html) == ["doi:10.3390/buildings16101853"]
    assert "<p>The heating paper&#39;s regression did &lt;worse&gt;.</p>" in html
