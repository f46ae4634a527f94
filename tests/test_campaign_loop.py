from dataclasses import replace

import numpy as np
import pytest

from molspace import MolspaceError, Workspace, backtest
from molspace.libraries.library import FIXED_COLUMNS


def play(campaign, answers, steps):
    for _ in range(steps):
        molecule = campaign.suggest()[0].molecule
        campaign.record(molecule, answers[molecule])
    return campaign.measurements().molecule.tolist()


@pytest.mark.parametrize(("goal", "best"), [("max", "idxmax"), ("min", "idxmin")])
def test_the_loop_finds_the_best(ws, pool, boiling, goal, best):
    assert getattr(boiling, best)() in play(ws.create_campaign("c", pool, "bp", goal), boiling, 20)


@pytest.mark.parametrize("only", ["profile", "structure"])
def test_either_description_works_alone(ws, pool, boiling, only):
    bare = (
        replace(pool, molecules=pool.molecules.assign(smiles=""))
        if only == "profile"
        else replace(pool, sigma=pool.sigma * np.nan)
    )
    assert boiling[
        play(ws.create_campaign("c", bare, "bp"), boiling, 15)
    ].max() >= boiling.quantile(0.98)


def test_neither_row_order_nor_known_values_give_anything_away(ws, pool, boiling):
    blind = replace(pool, molecules=pool.molecules[list(FIXED_COLUMNS)])
    versions = (pool, pool.subset(np.argsort(-boiling.to_numpy())), blind)
    paths = [
        play(ws.create_campaign(str(i), library, "boiling point"), boiling, 10)
        for i, library in enumerate(versions)
    ]
    assert paths[0] == paths[1] == paths[2]
    assert play(ws.create_campaign("other", pool, "bp", seed=1), boiling, 1)[0] != paths[0][0]


def test_the_order_of_results_does_not_matter(ws, pool, boiling, running):
    other = ws.create_campaign("other", pool, "bp", unit="°C")
    for row in running.measurements().iloc[::-1].itertuples():
        other.record(row.molecule, row.value)
    assert other.suggest(3) == running.suggest(3)


def test_no_prediction_until_there_are_enough_values(campaign, boiling):
    for _ in range(3):
        with pytest.raises(MolspaceError, match="No prediction yet"):
            campaign.predict(boiling.index[:1])
        assert not campaign.next().suggestion.forecasts
        campaign.record(campaign.next().molecule, boiling[campaign.next().molecule])
    suggestion = campaign.next().suggestion
    low, mean, high = campaign.predict([suggestion.molecule]).iloc[0][["low", "mean", "high"]]
    assert low < mean == suggestion.forecasts["bp"].mean < high
    assert "best so far" in suggestion.reason


def test_the_pending_suggestion_survives_reopening(running):
    assert Workspace().campaign("run").next() == running.next() == running.pending()[0]


def test_starting_from_a_molecule_or_from_known_values(ws, pool, boiling):
    assert ws.create_campaign("a", pool, "bp", start=pool.labels[9]).next().molecule == pool.ids[9]
    known = ws.create_campaign("b", "starter", "vp", scale="log", known="vapour pressure at 25 °C")
    assert known.measurements().shape[0] == ws.library("starter").table().iloc[:, -1].count()
    assert (known.predict(["water", "glycerol"]) > 0).all(axis=None)
    with pytest.raises(MolspaceError, match="°C"):
        ws.create_campaign("c", pool, "bp", unit="K", known="boiling point")
    assert list(ws.campaigns().index) == ["b", "a"]


@pytest.mark.parametrize("strategy", ["default", "paper", "paper-images", "random"])
def test_equal_values_identical_profiles_and_an_exhausted_pool(ws, pool, strategy):
    few = pool.subset(range(6))
    alike = replace(few, sigma=few.sigma[[0] * 6], molecules=few.molecules.assign(smiles="CCO"))
    campaign = ws.create_campaign("c", alike, "y", strategy=strategy)
    assert sorted(play(campaign, dict.fromkeys(few.ids, 5.0), 6)) == sorted(few.ids)
    assert campaign.predict()["mean"].tolist() == pytest.approx([5] * 6, abs=1e-3)
    assert campaign.advice().stop
    with pytest.raises(MolspaceError, match="No molecule is left"):
        campaign.suggest()


@pytest.mark.parametrize(
    "value", ["1,234", "", "NaN", float("nan"), float("inf"), None, True, 0, "-1", "<0"]
)
def test_a_bad_value_records_nothing(ws, pool, value):
    campaign = ws.create_campaign("c", pool, "rate", scale="log")
    with pytest.raises(MolspaceError):
        campaign.record(pool.ids[0], value)
    assert campaign.measurements().empty and len(campaign.audit()) == 1


@pytest.mark.parametrize("factor", [1e-12, 1e12])
def test_the_unit_does_not_matter(ws, pool, boiling, factor):
    paths = [play(ws.create_campaign(str(f), pool, "y"), boiling * f, 8) for f in (1, factor)]
    assert paths[0] == paths[1]


def test_a_double_click_saves_once_and_a_second_tab_is_told(campaign):
    asked = campaign.next()
    for _ in range(2):
        campaign.record(asked.molecule, "3,14", experiment=asked.number)
    with pytest.raises(MolspaceError, match="another tab"):
        campaign.record(asked.molecule, 9, experiment=asked.number)
    for _ in range(2):
        campaign.record(asked.molecule, 3.2, token="once")
    assert campaign.measurements().value.tolist() == [3.14, 3.2]


def test_a_value_for_a_withdrawn_suggestion_is_not_lost(running):
    asked = running.next()
    running.correct(1, 12)
    assert running.next().number != asked.number
    running.record(asked.molecule, 50, experiment=asked.number)
    assert running.measurements().iloc[-1][["molecule", "value"]].tolist() == [asked.molecule, 50]


def test_correct_remove_undo_and_the_audit_trail(running):
    before, asked = running.measurements(), running.next()
    running.correct(2, "5 ± 1", note="reread")
    running.remove(3)
    assert running.measurements().iloc[1][["value", "error", "note"]].tolist() == [5, 1, "reread"]
    with pytest.raises(MolspaceError, match="later change"):
        running.undo(3)
    assert running.undo().startswith("Removed") and running.undo().startswith("Corrected")
    assert running.measurements().equals(before) and running.next() == asked
    assert running.audit().action.tolist()[-5:] == ["suggest", "correct", "remove", "undo", "undo"]


def test_list_rename_and_archive(ws, campaign, pool):
    with pytest.raises(MolspaceError, match="exists already"):
        ws.create_campaign("run", pool, "y")
    campaign.rename("Robert'); DROP TABLE campaigns;--")
    campaign.archive()
    assert ws.campaigns().empty and list(ws.campaigns(archived=True).index) == [campaign.name]
    with pytest.raises(MolspaceError, match="archived"):
        campaign.record(pool.ids[0], 1)


def test_advice_to_stop_comes_and_is_right(campaign, boiling):
    while not campaign.advice().stop:
        found = play(campaign, boiling, 1)
    assert 10 <= len(found) < 60
    assert boiling[found].max() >= boiling.quantile(0.99)


def test_a_backtest_beats_random_and_scores_the_truth(pool, boiling):
    result = backtest(pool, "boiling point", budget=15, repeats=3, noise=0.1, batch=3, top=5)
    summary = result.summary()
    assert summary.loc["default", "top 5 found (%)"] > summary.loc["random", "top 5 found (%)"] + 30
    assert result.steps.best.isin(boiling).all() and len(result.steps) == 2 * 3 * 15


def test_the_papers_method_reaches_didecyl_phthalate_within_15(ws, vt2005):
    answers = vt2005.table()["boiling point (°C)"].dropna()
    ws.sub_library("vt2005", "measurable", molecules=answers.index)
    campaign = ws.create_campaign("c", "measurable", "bp", strategy="paper")
    campaign.record("carbon monoxide", answers.min())
    assert "690" in play(campaign, answers, 15)
