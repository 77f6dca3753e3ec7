import pandas as pd

from pages.charts.labels import away_from_neighbour, with_room


def test_a_label_gives_way_to_an_earlier_one_only():
    assert with_room(pd.Series([4.5, 4.52, 6.0, 6.3]), 0.25) == [True, False, True, True]


def test_the_names_of_close_points_go_to_opposite_sides():
    points = pd.DataFrame({"x": [74, 76, 30], "y": [-27, -26, -15]})
    assert away_from_neighbour(points)[:2].tolist() == [[-1, -1], [1, 1]]
