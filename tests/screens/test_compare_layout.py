import itertools

from textual.geometry import Region

from grokview.screens.changes.compare_layout import Needs, arrange


def test_the_panes_fill_the_screen_and_nothing_is_cut_beside_empty_space():
    areas = [Region(0, 0, 80, 22), Region(0, 0, 140, 38)]
    for area, *wanted in itertools.product(areas, (1, 9, 70), (1, 6, 300), (20, 45, 120), (4, 400)):
        needs = Needs(*wanted)
        places = arrange(area, needs)
        assert sum(region.area for region in places) == area.area
        assert places.files.width >= min(area.width, needs.file_columns + 2)
        assert places.diff.height - 2 >= 4
        if places.diff.height - 2 > max(needs.diff_rows, needs.file_rows):
            assert places.first.height - 2 == needs.attempt_rows
            assert places.files.height - 2 >= needs.file_rows
