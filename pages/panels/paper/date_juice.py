"""The date juice paper's printed networks and tables."""

import streamlit as st

from fruitcore.papers.date_juice.networks import printed_predictions
from fruitcore.papers.date_juice.tables import fruit_map, juice_map
from pages.charts.papers import dots_by_row
from pages.kit.downloads import download_table
from pages.kit.heat import heat_map
from pages.kit.show import chart
from pages.kit.view import StudyView


def _networks(view: StudyView) -> None:
    st.markdown(
        "Both printed networks on the lab values of Table 3, beside the Qi printed in the same rows. Qi lies between "
        "0 and 1. **This rests on printed numbers alone. These weights drive no recommendation.**"
    )
    predictions = printed_predictions(corrected=st.toggle("Correct Eq. 21 for the 0.15 to 0.85 scaling"))
    chart(dots_by_row(predictions, "Quality index"), "paper-chart")
    download_table("Download these values", predictions.reset_index(names="row"), "date-juice-printed-networks")


def _tables(view: StudyView) -> None:
    st.markdown("**Published measurements.** Within a column, the higher the value, the stronger the colour.")
    for title, (shades, texts) in (("Table 2: the fruit", fruit_map()), ("Table 3: the juice", juice_map())):
        st.subheader(title, anchor=False)
        heat_map(shades, texts)


SECTIONS = {"Printed networks": _networks, "Tables 2 and 3": _tables}
