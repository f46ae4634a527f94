import re

import openpyxl
import pandas as pd

from molspace import Workspace


def shown(visitor):
    return visitor.page.locator(".st-key-next-experiment h3").inner_text().replace("\u2060", "")


def create(visitor, objective, unit=""):
    visitor.type("Property", objective)
    visitor.type("Unit", unit)
    visitor.click("Create the campaign")
    visitor.page.wait_for_selector(".st-key-next-experiment")
    visitor.settle()


def restart(visitor):
    """The tab stays open, and loses its session."""
    with visitor.page.expect_websocket():
        visitor.server.kill()
        visitor.server.start()
    visitor.page.wait_for_selector("[data-test-connection-state=CONNECTED]")
    visitor.settle()
    # The browser has complained that the server was away.
    visitor.faults.clear()


def test_from_carbon_monoxide_to_didecyl_phthalate_across_a_restart(shared, offline, visit):
    published = pd.read_csv(next(shared.rglob("BP_mlDatabase_Original.csv")), index_col=0).iloc[
        :, 2
    ]
    chemist = visit("new_campaign")
    chemist.choose("Library", "vt2005")
    chemist.click("Download vt2005")
    chemist.choose("Start from", "A molecule that I pick")
    chemist.choose("First molecule", "carbon monoxide")
    create(chemist, "boiling point", "°C")
    assert shown(chemist) == "CARBON-MONOXIDE" and "No prediction yet" in chemist.text()
    typed = []
    while "DI-N-DECYL-PHTHALATE" not in typed:
        assert len(typed) < 25
        if len(typed) == 2:
            pending = shown(chemist)
            chemist.page.goto("about:blank")
            chemist.server.kill()
            chemist.server.start()
            chemist.go("campaign?campaign=boiling point")
            assert shown(chemist) == pending
        typed.append(shown(chemist))
        molecule = int(re.search(r"· id (\d+)", chemist.text())[1])
        chemist.type("Measured", str(published.get(molecule, "unavailable")))
    assert "DI-N-DECYL-PHTHALATE: 463 °C" in chemist.text()
    assert Workspace().campaign("boiling point").measurements().name.tolist() == typed


def test_offline_typing_two_tabs_correction_and_undo(offline, visit):
    chemist = visit()
    chemist.click("New campaign")
    create(chemist, "yield", "%")
    campaign, first = Workspace().campaign("yield"), shown(chemist)
    other_tab = visit("campaign?campaign=yield", server=chemist.server)
    for bad, said in (("1,234", "could mean"), ("", "empty"), ("NaN", "not a number")):
        chemist.type("Measured", bad)
        assert said in chemist.text() and shown(chemist) == first
    chemist.page.get_by_role("textbox", name="Measured").fill("3,14")
    chemist.page.get_by_role("button", name="Save and show").dblclick()
    chemist.settle()
    other_tab.type("Measured", "9")
    assert "another tab" in other_tab.text() and shown(other_tab) == shown(chemist) != first
    chemist.type("Measured", "−3.5")
    chemist.page.keyboard.type("1e-9\n", delay=20)
    chemist.settle()
    assert campaign.measurements().value.tolist() == [3.14, -3.5, 1e-9]
    assert re.search(r"Predicted yield: .* % \(95% interval", chemist.text())
    chemist.choose("Correct or remove a result", first)
    field = chemist.page.get_by_role("textbox", name="Measured").last
    field.fill("31.4")
    chemist.click("Save the correction")
    assert campaign.measurements().value[0] == 31.4
    chemist.click("Undo")
    assert campaign.measurements().value[0] == 3.14


def test_what_is_typed_in_a_tab_left_open_over_a_restart_is_saved(running, visit):
    chemist, count = visit("campaign?campaign=run&tab=Add+results"), len(running.measurements())
    restart(chemist)
    chemist.type("Measured", "31")
    chemist.page.get_by_text(f"{count + 1} results").wait_for()
    chemist.settle()
    assert not chemist.page.get_by_text("not saved").count()
    chemist.choose("Molecule", running.library.labels[0])
    chemist.page.get_by_role("textbox", name="Measured").last.fill("32")
    restart(chemist)
    chemist.click("Save this result")
    chemist.page.get_by_text(f"{count + 2} results").wait_for()
    assert running.measurements().value.tolist()[count:] == [31, 32]
    chemist.click("Settings", "tab")
    chemist.type("None of these elements", "Cl")
    restart(chemist)
    chemist.click("Save the settings")
    chemist.page.get_by_text("Settings saved").wait_for()
    assert running.settings.filters.without_elements == ("Cl",)


def test_a_tab_that_missed_a_change_saves_its_value_or_says_that_it_did_not(running, visit):
    chemist, count = visit("campaign?campaign=run&tab=Add+results"), len(running.measurements())
    measured = running.next().molecule
    restart(chemist)
    running.withdraw()
    running.plan(running.measurements().molecule[0])
    chemist.type("Measured", "31")
    chemist.page.get_by_text(f"{count + 1} results").wait_for()
    chemist.settle()
    assert running.measurements().iloc[-1][["molecule", "value"]].tolist() == [measured, 31]
    assert not chemist.page.get_by_text("not saved").count()
    chemist.choose("Molecule", running.library.labels[0])
    chemist.page.get_by_role("textbox", name="Measured").last.fill("32")
    restart(chemist)
    running.record(measured, 33)
    chemist.click("Save this result")
    chemist.page.get_by_text("it was not saved").wait_for()
    assert running.measurements().value.tolist()[count:] == [31, 33]


def test_an_uploaded_table_becomes_a_campaign(shared, visit):
    chemist = visit("libraries?tab=Import")
    chemist.upload(shared / "tables" / "ESOL.csv")
    assert "duplicate: 11" in chemist.text()
    chemist.click("Save 1,128 molecules")
    chemist.click("Start a campaign on it", "link")
    create(chemist, "solubility")
    answers = Workspace().library("ESOL").table()["measured log solubility in mols per litre"]
    for _ in range(4):
        chemist.type("Measured", str(answers[shown(chemist)]))
    assert "Predicted solubility" in chemist.text() and "4 results" in chemist.text()


def test_a_batch_goes_to_the_bench_and_back(running, visit, tmp_path):
    chemist = visit("campaign?campaign=run&tab=Batch")
    first = shown(chemist)
    chemist.click("Suggest a batch")
    assert len(running.pending()) == 5 and shown(chemist) == first
    with chemist.page.expect_download() as download:
        chemist.click("Worklist for Excel")
    download.value.save_as(path := tmp_path / "work.xlsx")
    book = openpyxl.load_workbook(path)
    book.active["F3"], book.active["F5"] = 9000, "failed"
    book.save(path)
    chemist.click("Add results", "tab")
    chemist.upload(path)
    chemist.click("Import 2 results")
    assert len(running.pending()) == 3 and "9000 is saved, but far from" in chemist.text()
    chemist.click("Settings", "tab")
    chemist.choose("Goal", "Minimise")
    chemist.type("None of these elements", "Cl, Br")
    chemist.click("Save the settings")
    assert (
        running.settings.objective().goal == "min"
        and running.settings.filters.without_elements == ("Cl", "Br")
    )


def test_a_batch_value_that_another_tab_has_given_is_refused_aloud(running, visit):
    running.suggest(3)
    chemist = visit("campaign?campaign=run&tab=Batch")
    running.record(running.pending()[-1].molecule, 5)
    chemist.page.get_by_role("textbox", name="Measured").last.fill("6")
    chemist.page.keyboard.press("Enter")
    chemist.page.get_by_text("6 was not saved").wait_for()
    assert running.measurements().value.iloc[-1] == 5


def test_users_text_stays_text(ws, write, visit):
    names = [
        "<b>bold</b>",
        "[x](http://127.0.0.1/y)",
        "![i](http://127.0.0.1/i.png)",
        "**a** $b$ :red[c] :smile: `d`",
    ]
    ws.import_library(
        write(
            "odd.csv",
            "name,smiles\n" + "".join(f"{n},{'C' * i}O\n" for i, n in enumerate(names, 1)),
        )
    )
    campaign = ws.create_campaign(names[0], "odd", names[1], unit=names[3])
    chemist, seen = visit("campaign"), []
    for value in range(4):
        seen.append(shown(chemist))
        chemist.type("Measured", str(value))
    assert (
        sorted(seen) == sorted(names)
        and names[0] in chemist.text()
        and len(campaign.measurements()) == 4
    )
    for address in ("campaign", "libraries?library=odd", "space?library=odd"):
        chemist.go(address)
        marked_up = "b, .katex, code, img[src^=http], a[href$='/y'], tspan[style*=bold]"
        assert chemist.page.get_by_test_id("stMain").locator(marked_up).count() == 0
