from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest

from fruitcore.errors import UserError
from fruitcore.optimise.window.search import find_window
from fruitcore.store.workspace import Workspace
from fruitcore.study.aim import Limit
from fruitcore.workflows import issuing
from fruitcore.workflows.changes import save_study
from fruitcore.workflows.training import fitted
from fruitcore.workflows.windows import draft
from pages.reports.card import card
from tests.optimise.window.dryer import DRYER, add_batches, stored_dryer


@pytest.fixture
def opened(workspace):
    return stored_dryer(Workspace(workspace.path, user="Quality lead"))


def issue(opened, name, **fixed):
    predictor, aim = fitted(opened), opened.study.aim
    window = find_window(predictor, aim.but(fixed=aim.fixed | fixed))
    return issuing.issue(opened, predictor, [draft(opened, window, name)], "Less <b>energy</b>")[0]


def run_at(opened, point, count, shift=0.0):
    return add_batches(opened, DRYER.run(np.tile(point, (count, 1)), np.random.default_rng(1), shift))


def statuses(opened):
    return {record.title: record.status for record in issuing.kept_windows(opened)}


def test_an_issued_window_keeps_its_box_limits_model_and_batches(opened):
    issued, before = issue(opened, "Spring"), fitted(opened)
    later = run_at(opened, issued.window.target, 12, shift=2)
    later = save_study(
        later, later.study.but(name="renamed", aim=later.study.aim.but(limits={"vitamin": Limit(low=1)}))
    )
    [kept] = issuing.kept_windows(later)
    assert replace(kept, evidence=issued.evidence) == issued
    assert kept.who == "Quality lead"
    pd.testing.assert_frame_equal(issuing.batches_behind(later, kept), opened.rows)
    then, stored, today = (
        model.predict(np.array([kept.window.target]))["moisture"][0]
        for model in (before, issuing.model_behind(later, kept), fitted(later))
    )
    assert stored == then != today


def test_a_window_supersedes_its_own_name_and_the_same_fruit_only(opened):
    issue(opened, "Spring")
    issue(opened, "Duke", cultivar="Duke")
    issue(opened, "spring", incoming=(83.5, 84.5))
    issue(opened, "Summer")
    expected = {"Spring": "superseded", "Duke": "issued", "spring (version 2)": "superseded", "Summer": "issued"}
    assert statuses(opened) == expected


def test_only_later_batches_inside_confirm_it(opened):
    window = issue(opened, "Spring").window
    other_fruit = np.array(window.target)
    other_fruit[3] = 0
    opened = run_at(run_at(opened, other_fruit, 5), window.target, 2)
    assert issuing.issued_windows(opened)[0].evidence.verdict == "unconfirmed"
    evidence = issuing.weighed_windows(run_at(opened, window.target, 1))[0].evidence
    assert (evidence.verdict, evidence.inside, evidence.passed) == ("confirmed", 3, 3)


def test_failing_batches_contradict_it_even_after_a_long_good_run(opened):
    target = issue(opened, "Spring").window.target
    opened = run_at(run_at(opened, target, 100), target, 5, shift=np.array([30, 0]))
    assert issuing.issued_windows(opened)[0].evidence.why.startswith("5 of the last 20")


def test_a_model_that_has_learnt_otherwise_contradicts_it(opened):
    window = issue(opened, "Spring").window
    random = np.random.default_rng(2)
    points = DRYER.plan(150, random)
    opened = add_batches(opened, DRYER.run(points[~window.contains(points)], random, np.array([5, 0])))
    assert issuing.weighed_windows(opened)[0].evidence.verdict == "contradicted"


def test_a_draft_is_issued_later_and_a_withdrawn_window_is_found_by_date(opened):
    predictor = fitted(opened)
    issuing.keep_drafts(
        opened, predictor, [draft(opened, find_window(predictor, opened.study.aim), "Trial")], "For May"
    )
    assert statuses(opened) == {"Trial": "draft"}
    issued = issuing.issue_draft(opened, issuing.kept_windows(opened)[0])
    issuing.discard_draft(opened, issued)
    assert statuses(opened) == {"Trial": "issued"}
    issuing.withdraw(opened, issued)
    records, day = issuing.kept_windows(opened), issued.created.date()
    assert [r.status for r in issuing.matching(records, "may legacy", day)] == ["superseded"]
    assert not issuing.matching(records, day=day + timedelta(days=2))
    with pytest.raises(UserError, match="No window covers it"):
        issuing.window_for(issuing.issued_windows(opened), {"cultivar": "Legacy", "incoming": 84})


def test_the_card_is_self_contained_and_keeps_text_as_text(opened):
    record = issue(opened, "<script>Spring")
    page = card(record, issuing.model_behind(opened, record))
    assert "&lt;script&gt;Spring" in page and "Less &lt;b&gt;" in page and "<script" not in page
    assert "Quality lead" in page and "unconfirmed" in page and "data:image/svg+xml" in page and "http" not in page
