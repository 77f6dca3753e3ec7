"""How is quality scored? Defines and edits the results that are computed from others."""

from typing import Any

import pandas as pd
import streamlit as st

from fruitcore.errors import UserError
from fruitcore.study.derived import Index, Loss, Ratio, Remainder, Rule
from fruitcore.study.digits import number
from fruitcore.workflows import deriving
from fruitcore.workflows.changes import save_study
from pages.kit import trial
from pages.kit.flash import flash
from pages.kit.lazy import lazy_expander
from pages.kit.session import open_page, study_path
from pages.kit.show import words_table
from pages.kit.text import plain
from pages.kit.view import StudyView

_NEW = {"index": "A new index", "ratio": "A new ratio", "loss": "A new loss", "remainder": "A new remainder"}
_PAIRS: dict[str, tuple[Any, dict[str, str]]] = {
    "ratio": (Ratio, {"numerator": "This", "denominator": "Divided by"}),
    "loss": (Loss, {"before": "The percentage lost from", "after": "To"}),
    "remainder": (Remainder, {"before": "What is left of", "loss": "After this percentage is lost"}),
}
_WAYS = {"max": "Higher", "min": "Lower", "target": "On a target"}
_COLUMNS = {"Attribute": 1.7, "Better when": 1.3, "Target": 1, "Weight": 1, "Scale from": 1, "Scale to": 1}


def show(view: StudyView) -> None:
    title = "Quality index and other computed results"
    lazy_expander(title, lambda: _editor(view), view.key("rules"), ":material/calculate:")


def _editor(view: StudyView) -> None:
    study = view.study
    titles: dict[tuple[str, str], str] = {(v.name, v.rule.kind): v.caption for v in study.responses if v.rule}
    if not view.opened.bundled:
        titles |= {("", kind): title for kind, title in _NEW.items()}
    with st.container(horizontal=True):
        name, kind = st.selectbox("Computed result", list(titles), format_func=titles.__getitem__, width=320)
        rule, new = study[name].rule if name else None, not name
        # A saved change starts the controls afresh.
        key = view.key(f"rule-{name}-{kind}-{hash(rule)}-{len(study.variables)}")
        options = {v.name: v.title for v in deriving.ingredients(study, name)}
        if new:
            name = st.text_input("Its name", max_chars=60, key=f"{key}-name", width=320)
    try:
        draft = _index(view, rule, options, key) if kind == "index" else _pair(kind, rule, options, key)
    except UserError as unfinished:
        st.info(plain(unfinished))
        return
    _preview(draft, view.opened.rows)
    with st.container(horizontal=True):
        (_example_buttons if view.opened.bundled else _own_buttons)(view, name, draft, new)


def _pair(kind: str, rule: Rule | None, options: dict[str, str], key: str) -> Rule:
    rule_type, labels = _PAIRS[kind]
    with st.container(horizontal=True):
        chosen = {
            field: st.selectbox(
                label,
                list(options),
                list(options).index(getattr(rule, field)) if rule else None,
                options.__getitem__,
                key=f"{key}-{field}",
            )
            for field, label in labels.items()
        }
    if len(set(chosen.values()) - {None}) < 2:
        raise UserError("Choose two different columns.")
    return rule_type(kind=kind, **chosen)


def _index(view: StudyView, rule: Rule | None, options: dict[str, str], key: str) -> Index:
    study, saved = view.study, {part.name: part.model_dump() for part in rule.parts} if isinstance(rule, Index) else {}
    st.caption(
        "Each attribute scores from 0 to 1 along its scale, and the index is their weighted mean. The scales are "
        "frozen: a new batch never changes an old one's score, and a value beyond a scale counts as its end."
    )
    names = st.multiselect("Attributes", list(options), list(saved), lambda n: study[n].caption, key=f"{key}-parts")
    parts = []
    with st.container(gap="xsmall"):
        for cell, title in zip(_cells(), _COLUMNS if names else (), strict=False):
            cell.caption(title)
        for name in names:
            start = saved.get(name) or deriving.proposed_part(study, view.opened.rows, name)
            parts.append(_part(study[name].caption, options[name], start, f"{key}-{name}"))
    return deriving.index_of(study, parts)


def _cells() -> list[Any]:
    return list(st.columns(list(_COLUMNS.values()), gap="xsmall", vertical_alignment="center"))


def _part(caption: str, title: str, start: dict[str, Any], key: str) -> dict[str, Any]:
    heading, way_cell, *cells = _cells()
    heading.markdown(plain(title))

    def control(what: str) -> dict[str, Any]:
        return {"label": plain(f"{caption} {what}"), "key": f"{key}-{what}", "label_visibility": "collapsed"}

    def amount(cell: Any, what: str, value: float | None, **options: Any) -> Any:
        return cell.number_input(value=value, format="%g", **control(what), **options)

    goal = start["goal"]
    aimed = isinstance(goal, float)
    place = None if goal is None else list(_WAYS).index("target" if aimed else goal)
    way = way_cell.selectbox(options=list(_WAYS), index=place, format_func=_WAYS.get, **control("is better when"))
    return {
        "name": start["name"],
        "goal": amount(cells[0], "target", goal if aimed else None) if way == "target" else way,
        "weight": amount(cells[1], "weight", start["weight"], min_value=0.0, step=0.5),
        "low": amount(cells[2], "scale from", start["low"]),
        "high": amount(cells[3], "scale to", start["high"]),
    }


def _preview(draft: Rule, rows: pd.DataFrame) -> None:
    values = deriving.values_of(draft, rows).dropna()
    if values.empty:
        st.caption("No batch has every value that this needs yet.")
        return
    low, high = number(values.min()), number(values.max())
    st.markdown(f"Over the {len(values):,} batches that have what it needs, it runs from **{low}** to **{high}**.")
    if isinstance(draft, Index):
        shares = {f"Class {step}": f"{share:.0%}" for step, share in deriving.class_shares(values).items()}
        words_table(pd.DataFrame([{"In steps of 0.2": "Batches", **shares}]))


def _example_buttons(view: StudyView, name: str, draft: Rule, new: bool) -> None:
    if st.button("Try it on the example", type="primary"):
        trial.start(deriving.tried_out(view.opened, name, draft))
        st.rerun()
    if st.button("Keep it in my own copy", help="The copy has this example's columns and none of its rows."):
        mine = deriving.keep_rule(view.opened, name, draft, new=new)
        flash("Saved in your own copy. Add your batches to it.")
        open_page(study_path(mine.study.name), "Batches")


def _own_buttons(view: StudyView, name: str, draft: Rule, new: bool) -> None:
    if st.button("Add this result" if new else "Save this result", type="primary"):
        deriving.keep_rule(view.opened, name, draft, new=new)
        flash("Saved. Every batch has been scored again.")
        st.rerun()
    if not new and st.button("Remove it", type="tertiary"):
        save_study(view.opened, deriving.without_derived(view.study, name))
        st.rerun()
