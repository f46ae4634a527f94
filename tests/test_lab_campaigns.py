import numpy as np
import pytest

from molspace import Filters, MolspaceError, Objective
from molspace.campaigns.doubts import better_on_log_scale
from molspace.libraries.importing.records import pasted
from molspace.libraries.spaces import space_of
from molspace.search.pareto import hypervolume


def width(campaign, molecule):
    forecast = campaign.predict([molecule]).iloc[0]
    return forecast.high - forecast.low


def test_twelve_in_batches_of_five(ws, pool):
    campaign = ws.create_campaign("c", pool.subset(range(12)), "y")
    batches = [[s.molecule for s in campaign.suggest(5)] for _ in range(3)]
    assert list(map(len, batches)) == [5, 5, 2] and len({m for b in batches for m in b}) == 12
    with pytest.raises(MolspaceError, match="Record the 12 pending"):
        campaign.suggest(5)
    campaign.record(batches[2][1], 1.0)
    assert len(campaign.pending()) == 11


def test_a_batch_is_varied_and_equals_asking_one_by_one(running):
    def likeness(suggestions):
        rows = np.array([running.library.row_of[s.molecule] for s in suggestions])
        return np.mean(
            [
                space_of(running.library, ("profile", "structure")).likeness(row, rows)
                for row in rows
            ]
        )

    batch = running.suggest(6)
    running.withdraw()
    assert [running.suggest()[0].molecule for _ in range(6)] == [s.molecule for s in batch]
    running.withdraw()
    running.configure(exploration=0)
    greedy = running.suggest(6)
    assert likeness(batch) < likeness(greedy)
    predicted = running.predict()["mean"].drop(running.measurements().molecule)
    assert [s.molecule for s in greedy] == list(predicted.nlargest(6).index)


@pytest.mark.parametrize("outcome", ["failed", "Unavailable", "skip"])
def test_other_outcomes_are_no_zero_and_do_not_come_back(running, outcome):
    before, molecule = running.predict(), running.next().molecule
    running.record(molecule, outcome)
    assert running.predict().equals(before) and np.isnan(running.measurements().value.iloc[-1])
    assert molecule not in [s.molecule for s in running.suggest(len(before))]


def test_repeated_failures_steer_away(ws, pool):
    density = dict(zip(pool.smiles, pool.values("density"), strict=True))
    lost = {}
    for outcome in ("skipped", "failed"):
        campaign = ws.create_campaign(outcome, pool, "density")
        campaign.run(
            lambda s, outcome=outcome: outcome if "Br" in s or "I" in s else density[s], 25
        )
        lost[outcome] = campaign.measurements().value.isna().sum()
    assert lost["failed"] < 0.6 * lost["skipped"]


def test_a_detection_limit_informs_without_being_a_value(running):
    molecule = running.next().molecule
    before = running.predict([molecule]).iloc[0]
    running.record(molecule, f"<{before.low:.1f}")
    assert running.predict([molecule]).iloc[0]["mean"] < before.low
    running.correct(running.measurements().experiment.iloc[-1], f"<{before.high + 100:.1f}")
    assert running.predict([molecule]).iloc[0]["mean"] == pytest.approx(
        before["mean"], abs=0.25 * (before.high - before.low)
    )
    assert molecule not in running.best().index


def test_replicates_are_kept_and_narrow_the_interval(ws, pool):
    campaign = ws.create_campaign("c", pool, "y")
    for molecule, value in zip(pool.ids[::40], (5.1, 2.0, 8.5, 3.3, 6.4), strict=False):
        campaign.record(molecule, value)
    single = width(campaign, pool.ids[0])
    for value in (5.3, 4.9):
        campaign.record(pool.ids[0], value)
    assert campaign.measurements().query("molecule == @pool.ids[0]").value.tolist() == [
        5.1,
        5.3,
        4.9,
    ]
    assert 0.4 < width(campaign, pool.ids[0]) < single


def test_a_stated_error_weakens_a_reading(running):
    molecule = running.next().molecule
    prior = running.predict([molecule])["mean"].item()
    running.record(molecule, prior + 60)
    firm = running.predict([molecule])["mean"].item()
    running.correct(running.measurements().experiment.iloc[-1], error=300)
    assert running.predict([molecule])["mean"].item() < prior + 20 < prior + 50 < firm


@pytest.mark.parametrize("count", [5, 12])
def test_a_slip_is_flagged_and_leaves_no_trace_once_corrected(ws, boiling, count):
    clean, slipped = (ws.create_campaign(name, "starter", "bp") for name in "ab")
    for campaign, typed in ((clean, "78.0"), (slipped, "780")):
        for molecule, value in boiling.iloc[10::13][:count].items():
            campaign.record(molecule, value)
        campaign.record("ethanol", typed)
        campaign.next()
    (flag,) = slipped.flags()
    assert flag.expected.high < 780 == slipped.measurements().value.iloc[-1] and not clean.flags()
    slipped.correct(flag.experiment, "78.0")
    assert slipped.next().suggestion == clean.next().suggestion and not slipped.flags()


def test_hitting_a_target(ws, pool, boiling):
    campaign = ws.create_campaign("c", pool, "bp", "target", low=50, high=60)
    campaign.run(dict(zip(pool.smiles, boiling, strict=True)).get, rounds=16)
    assert 50 <= campaign.best().bp.iloc[0] <= 60 and campaign.advice().stop


@pytest.fixture
def both(pool):
    table = pool.table().set_index("smiles")
    return table[["boiling point (°C)", "density (g/mL)"]].set_axis(["bp", "density"], axis=1)


def test_a_pareto_front_with_missing_values(ws, pool, both):
    campaign = ws.create_campaign("c", pool, [Objective("bp"), Objective("density", "min")])
    campaign.record(pool.ids[3], {"bp": both.bp.iloc[3], "density": None})
    campaign.run(lambda smiles: both.loc[smiles].to_dict(), rounds=20)
    merits = both.to_numpy() * [1, -1]
    found = hypervolume(campaign.best().to_numpy() * [1, -1], merits.min(0))
    assert found > 0.95 * hypervolume(merits, merits.min(0))


def test_four_properties(ws, pool, both):
    objectives = [
        Objective("a"),
        Objective("b", "min", scale="log"),
        Objective("c", "target", low=6),
        Objective("d"),
    ]
    campaign = ws.create_campaign("c", pool, objectives)
    campaign.run(
        lambda s: dict(zip("abcd", [*both.loc[s], len(s), s.count("O")], strict=True)),
        rounds=4,
        batch=4,
    )
    assert len(campaign.measurements()) == 64 and len(campaign.best()) > 1


def test_a_limit_on_a_measured_property(ws, pool, both):
    campaign = ws.create_campaign(
        "c", pool, [Objective("bp"), Objective("density", "limit", high=0.9)]
    )
    campaign.run(lambda smiles: both.loc[smiles].to_dict(), rounds=20)
    assert (
        campaign.best().iloc[0].tolist() == both.loc[both[both.density <= 0.9].bp.idxmax()].tolist()
    )


def test_filters_goal_and_cost_change_mid_campaign(running):
    history, table = running.measurements(), running.library.table()
    running.next()
    running.configure(
        goal="min",
        filters=Filters(
            without_elements="F", with_substructures="[OX2H]", without_families="phenols"
        ),
    )
    chosen = table.loc[[s.molecule for s in running.suggest(8)]]
    assert chosen.smiles.str.contains("O").all() and not chosen.smiles.str.contains("F").any()
    assert "Phenols" not in set(chosen.family) and running.measurements().equals(history)
    for bad in (
        {"filters": Filters(only_elements="Xe")},
        {"scale": "log", "goal": "up"},
        {"cost_column": "price"},
        {"colour": 1},
    ):
        with pytest.raises(MolspaceError):
            running.configure(**bad)
    assert running.settings.objective().goal == "min"


def test_of_two_equal_candidates_the_cheaper_comes_first(ws, write):
    rows = "a,CCO,1\nb,CCCO,1\nc,CCN,1\ndear,CCCCCCO,90\ncheap,CCCCCCO,2\n"
    with pytest.warns(UserWarning, match="both stay"):
        ws.import_library(write("pool.csv", "id,smiles,price\n" + rows))
    for seed in range(4):
        campaign = ws.create_campaign(str(seed), "pool", "y", seed=seed, cost_column="price")
        for molecule, value in zip("abc", (1, 2, 1), strict=True):
            campaign.record(molecule, value)
        assert campaign.next().molecule == "cheap"


def test_starting_from_an_earlier_campaign_and_adding_molecules(ws, running):
    ws.import_library(pasted("CCCCOCCN\nCCCCCOCCN"), "new")
    later = ws.create_campaign("later", "new", "BP", unit="°C", earlier="run")
    assert later.measurements().value.tolist() == running.measurements().value.tolist()
    assert later.start_from(running) == 0
    assert later.add_molecules(pasted("NCCOCCCC\nCCCCCCOCCN")) == 1
    assert len(later.suggest(9)) == 3
    later.undo()
    assert len(later.pending()) == 2


def test_asking_about_a_molecule(running):
    predicted = running.predict()["mean"]
    answer = running.ask(predicted.idxmax())
    assert answer.ranks == {"bp": 1} and answer.forecasts["bp"].mean == pytest.approx(
        predicted.max()
    )
    measured = running.measurements().molecule[4]
    assert running.ask(measured).similar.iloc[0][["molecule", "similarity (0 to 1)"]].tolist() == [
        measured,
        1,
    ]


def test_changing_the_goal_keeps_values_and_drops_an_old_target(running):
    best = running.best().iloc[0, 0]
    running.configure(goal="target", low="11,5", cost_column=None, filters=None)
    running.configure(low=10)
    assert running.settings.describe() == "Bring bp: 10 °C"
    running.configure(objectives=Objective("BP", unit="°C"))
    assert running.best().BP.item() == best
    with pytest.raises(MolspaceError, match="would not be converted"):
        running.configure(unit="K")
    assert running.settings.objectives == (Objective("BP", unit="°C"),)


def test_a_detection_limit_proves_no_target_and_no_limit(ws, pool):
    campaign = ws.create_campaign(
        "c", pool, ["y", Objective("tox", "limit", high=10)], "target", low=90, high=110
    )
    campaign.record(pool.ids[0], {"y": "<100", "tox": 1})
    campaign.record(pool.ids[1], {"y": 100, "tox": ">5"})
    campaign.record(pool.ids[2], {"y": 100, "tox": np.nan})
    assert campaign.best().empty and not campaign.advice().stop
    campaign.record(pool.ids[3], {"y": 100, "tox": "<5"})
    assert list(campaign.best().index) == [pool.ids[3]] and campaign.advice().stop


def test_the_report_does_not_pass_a_detection_limit_off_as_a_value(ws, pool):
    campaign = ws.create_campaign("c", pool, "toxicity", "min")
    campaign.record(pool.ids[0], "<0.5")
    assert "toxicity below 0.5</figcaption>" in campaign.export_bytes("report").decode()


def test_ranks_and_the_report_allow_for_the_filters(running):
    running.configure(filters=Filters(without_elements="O", conditions="density < 1"))
    table = running.library.table().join(running.predict())
    kept = table[~table.smiles.str.contains("O|o") & (table["density (g/mL)"] < 1)]
    worst = running.ask(kept["mean"].idxmin()).describe(running.settings)
    assert f"rank {len(kept)} of the {len(kept)} " in worst
    assert "no rank" in running.ask(table.index.difference(kept.index)[0]).describe(
        running.settings
    )
    report = running.export_bytes("report").decode()
    assert report.count("without elements O; density &lt; 1") == 2
    assert f"of which {len(kept)} are candidates" in report


@pytest.mark.parametrize(("values", "hinted"), [((2, 30, 60), True), ((-2, 30, 60), False)])
def test_the_log_scale_is_hinted_at_for_positive_values_only(ws, pool, values, hinted):
    campaign = ws.create_campaign("c", pool, "solubility", "min")
    for value in values:
        campaign.record(campaign.next().molecule, value)
    assert campaign.next().suggestion.forecasts["solubility"].low < 0
    assert bool(better_on_log_scale(campaign.beliefs())) == hinted
