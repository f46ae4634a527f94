"""Every page, offline. `visit` fails on an exception, a console error or a request elsewhere."""

import pytest

from molspace import Objective, Workspace

PAGES = [
    "",
    "new_campaign",
    "campaign",
    "libraries",
    "space",
    "topology",
    "model",
    "gradient_search",
    "backtest",
    "screening",
    "learn",
]


def errors(visitor):
    return visitor.page.get_by_test_id("stAlertContentError").all_inner_texts()


def test_the_list_of_pages_is_whole(offline, visit):
    links = visit().page.get_by_test_id("stSidebarNavLink")
    assert [link.get_attribute("href").rpartition("/")[2] for link in links.all()] == PAGES


@pytest.mark.parametrize("library", ["starter", "tiny"])
def test_every_page_and_tab(offline, ws, pool, write, visit, library):
    ws.import_library(write("tiny.smi", "CCO\n[Na+].[Cl-]\nCCCN\n"))
    if library == "starter":
        ws.save_library(pool, "pool")
        both = ws.create_campaign("two", pool, [Objective("a"), Objective("b", "min")])
        both.run(lambda smiles: {"a": len(smiles), "b": smiles.count("C")}, rounds=2, batch=5)
    visitor = visit()
    for page in PAGES:
        visitor.go(f"{page}?library={library}&among={'pool' if library == 'starter' else library}")
        assert not errors(visitor), page
        for name in visitor.page.get_by_role("tab").all_inner_texts()[1:]:
            visitor.click(name, "tab")
            assert not errors(visitor), (page, name)


def test_the_lessons_leave_no_trace_and_students_apart(offline, visit, tmp_path):
    student = visit("learn")
    student.type("Add a molecule", "acetone")
    assert "acetone (DFT" in student.text()
    for action in ("Measure the untried", None, "Next", None, None):
        student.click("Next lesson")
        if action:
            student.click(action)
        if (
            "Beat the algorithm"
            in student.page.get_by_role("combobox", name="Lesson").input_value()
        ):
            other = visit(
                student.page.url.partition("/learn")[1][1:]
                + student.page.url.partition("/learn")[2],
                server=student.server,
            )
            student.choose("Your pick 1 of 8", "toluene")
            student.click("Measure it")
            assert "Your pick 2" in student.text() and "Your pick 1" in other.text()
        assert not errors(student)
    assert "atom pairs: 15 · holes: 2" in student.text()
    assert not (tmp_path / "home").exists()


def test_clicking_and_lassoing_the_map(offline, visit):
    visitor = visit("space")
    visitor.choose("Find a molecule", "toluene")
    assert "Its nearest neighbours" in visitor.text()
    visitor.page.locator(".js-plotly-plot").first.hover()
    visitor.page.locator("[data-title='Lasso Select']").click()
    area = visitor.page.locator(".nsewdrag").first.bounding_box()
    for step, (x, y) in enumerate([(0.15, 0.3), (0.3, 0.3), (0.3, 0.6), (0.15, 0.6)]):
        visitor.page.mouse.move(
            area["x"] + x * area["width"], area["y"] + y * area["height"], steps=4
        )
        if not step:
            visitor.page.mouse.down()
    visitor.page.mouse.up()
    visitor.settle(1500)
    visitor.click("Start a campaign on the selection")
    (made,) = set(Workspace().libraries()) - {"starter", "vt2005", "co2", "gdb9"}
    assert 20 < len(Workspace().library(made)) < 2000 and "New campaign" in visitor.text()


def test_clicking_a_hole_shows_its_ring(offline, visit):
    visitor = visit("topology")
    visitor.page.locator(".st-key-diagram .scatter").last.locator(".point").last.click(force=True)
    visitor.settle(1000)
    assert "Made by the atoms C" in visitor.text()


def test_long_work_outlives_a_reload_and_stops(offline, visit):
    visitor = visit("backtest")
    visitor.page.get_by_role("spinbutton", name="Repeats").fill("10")
    visitor.page.get_by_role("button", name="Run the backtest").click()
    visitor.page.get_by_text("Replaying campaigns").wait_for()
    visitor.page.reload()
    visitor.page.get_by_text("Recovery of the top").wait_for()
    visitor.page.get_by_role("spinbutton", name="Repeats").fill("999")
    visitor.page.keyboard.press("Enter")
    visitor.settle()
    visitor.page.get_by_role("button", name="Run the backtest").click()
    visitor.page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
    visitor.settle()
    assert "Stopped" in visitor.text()


def test_screening_with_the_papers_model(shared, ws, pool, visit):
    ws.save_library(pool, "pool"), ws.library("co2")
    visitor = visit("screening?library=pool")
    visitor.click(f"Screen {len(pool)} molecules")
    assert "the paper found 44" in visitor.text() and "95% interval" in visitor.text()


@pytest.mark.needs("tblite")
def test_active_learning_and_screening_offline_with_xtb(offline, ws, pool, visit):
    ws.save_library(pool.subset(range(30)), "few")
    visitor = visit("screening?library=few&tab=Active learning")
    visitor.click("Create the campaign")
    for label, number in (("Batch size", "5"), ("Rounds", "2")):
        visitor.page.get_by_role("spinbutton", name=label).fill(number)
        visitor.page.keyboard.press("Enter")
        visitor.settle()
    visitor.click("Measure with xTB")
    visitor.click("Progress", "tab")
    assert "10 results" in visitor.text() and "Round by round" in visitor.text()
    visitor.go("screening?library=few&model=A campaign's model")
    visitor.click("Screen 30 molecules")
    assert "The best by CO2 xTB energy" in visitor.text()
