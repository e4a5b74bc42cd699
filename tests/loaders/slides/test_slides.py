"""PowerPoint slides, and the order in which they are read."""

from loaders.model import UNREAD_FORMULA
from tests.support.format_samples import EXERCISES, pptx, slide_box, slide_run, slide_text
from tests.support.mathtype import Version5, ole

FRACTION = 11
MATHTYPE = Version5()
OBJECTS = {f"{top}.bin": ole(MATHTYPE.equation(MATHTYPE.template(FRACTION, 0, top, "t"))) for top in "sW"}
BODY = slide_box(0, 100, 600, 48)


def floating(name, left, top):
    embedded = f'<p:oleObj r:id="{name}" progId="Equation.DSMT4"/>'
    return f"<p:graphicFrame>{slide_box(left, top, 20, 30, 'p')}{embedded}</p:graphicFrame>"


def test_slides_are_read_from_the_title_down_and_then_their_notes(read):
    shapes = [slide_text(slide_box(0, 300, 90, 20), "下"), slide_text(BODY, "上"), slide_text("", "7", kind="sldNum")]
    slides = ["".join(shapes) + slide_text("", "速度", kind="title"), slide_text(BODY, "次页")]
    loaded = read("a.pptx", pptx(slides, notes=slide_text("", "备注", kind="body")))
    assert [(p.page, p.text) for p in loaded.paragraphs] == [
        (1, "速度"),
        (1, "上"),
        (1, "下"),
        (2, "次页"),
        (2, "备注"),
    ]
    assert loaded.paragraphs[1].heading == "速度"


def test_an_object_goes_into_the_gap_that_it_covers(read):
    text = slide_text(BODY, "速度v=\u3000，单位是米每秒。", "功率P=\u3000，单位是瓦。")
    loaded = read("a.pptx", pptx([floating("W.bin", 60, 125) + text + floating("s.bin", 60, 97)], OBJECTS))
    assert loaded.texts == [r"速度$v=\frac{s}{t}$，单位是米每秒。", r"功率$P=\frac{W}{t}$，单位是瓦。"]


def test_an_object_in_a_group_is_placed_by_the_group(read):
    frame = slide_box(0, 100, 300, 24).replace(
        "</a:xfrm>", '<a:chOff x="0" y="0"/><a:chExt cx="7620000" cy="609600"/></a:xfrm>'
    )
    group = f"<p:grpSp><p:grpSpPr>{frame}</p:grpSpPr>{floating('s.bin', 120, 10)}</p:grpSp>"
    assert read("a.pptx", pptx([group + slide_text(BODY, "速度v=\u3000。")], OBJECTS)).formulas() == [r"v=\frac{s}{t}"]


def test_an_unread_object_leaves_a_mark(read):
    loaded = read("a.pptx", pptx([slide_text(BODY, "速度是\u3000。") + floating("gone.bin", 60, 100)]))
    assert loaded.texts == [f"速度是{UNREAD_FORMULA}。"]
    assert [(fault.kind, fault.place) for fault in loaded.problems] == [("formula", "page 1")]


def test_office_math_is_read_and_not_its_picture(read):
    choice = slide_text(BODY, f"<a14:m><m:oMath>{EXERCISES[0].omml}</m:oMath></a14:m>")
    both = f"<mc:Choice>{choice}</mc:Choice><mc:Fallback>{slide_text(BODY, '图')}</mc:Fallback>"
    assert read("a.pptx", pptx([f"<mc:AlternateContent>{both}</mc:AlternateContent>"])).texts == [r"$v=\frac{s}{t}$"]


def test_scripts_blanks_numbers_and_an_answer_laid_over_its_brackets(read):
    stem = (
        slide_run("若S=a")
        + slide_run("2", 'baseline="30000"')
        + slide_run("\u3000\u3000", 'u="sng"')
        + slide_run("( )")
    )
    options = (f'<a:pPr><a:buAutoNum type="alphaUcPeriod"/></a:pPr>{slide_run(text)}' for text in "甲乙")
    loaded = read("a.pptx", pptx([slide_text(BODY, stem, *options) + slide_text(slide_box(110, 100, 20, 20), "B")]))
    assert (loaded.texts, loaded.roles[-1]) == (["若S=a^{2}____( )", "A. 甲", "B. 乙", "B"], "answer")


def test_a_word_that_was_broken_by_hand_is_joined(read):
    narrow = slide_box(0, 0, 320, 48)
    first = slide_text(
        narrow,
        slide_run("光从空气斜射入水中的时候会发生折") + "<a:br/>" + slide_run("射，而从水中射向空气时可能发生全"),
    )
    assert (
        "折射，而从水中射向空气时可能发生全反射" in read("a.pptx", pptx([first, slide_text(narrow, "反射。")])).texts[0]
    )


def test_tables_and_pictures(read, png):
    def cell(text, properties=""):
        return f"<a:tc {properties}><a:txBody><a:p>{slide_run(text)}</a:p></a:txBody></a:tc>"

    rows = [cell("表", 'gridSpan="2"') + cell("", 'hMerge="1"'), cell("") + cell("v=\u3000")]
    grid = "<a:tblGrid>" + '<a:gridCol w="1270000"/>' * 2 + "</a:tblGrid>"
    table = f"<a:tbl>{grid}{''.join(f'<a:tr>{row}</a:tr>' for row in rows)}</a:tbl>"
    picture = f'<p:pic><a:blip r:embed="p.png"/><p:spPr>{slide_box(0, 200, 80, 40)}</p:spPr></p:pic>'
    shapes = f"<p:graphicFrame>{slide_box(0, 0, 200, 80, 'p')}{table}</p:graphicFrame>{floating('s.bin', 120, 45)}"
    grid, below = read("a.pptx", pptx([shapes + picture], OBJECTS | {"p.png": png})).paragraphs
    cells = [(cell.row, grid.text[cell.start : cell.end], cell.columns) for cell in grid.cells]
    assert cells == [(0, "表", 2), (1, "", 1), (1, r"$v=\frac{s}{t}$", 1)]
    assert [(figure.width, figure.height) for figure in below.figures] == [(80, 40)]
