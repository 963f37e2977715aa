import itertools

from textual.geometry import Size

from grokview.screens.preview.layout import Needs, arrange


def test_the_panes_fill_the_screen_and_nothing_is_cut_beside_empty_space():
    sizes = [Size(80, 22), Size(140, 38), Size(200, 58)]
    for size, remarks, files, columns, diff in itertools.product(
        sizes, (1, 9, 70), (1, 6, 300), (40, 75, 120), (5, 20, 400)
    ):
        needs = Needs(min(remarks, 9), remarks, files, columns, 30, diff)
        regions = arrange(size, needs, "files")
        assert sum(region.area for region in regions.values()) == size.area
        assert regions["files"].width >= min(size.width, columns + 2)
        assert regions["remarks"].height - 2 >= needs.urgent_rows
        assert regions["diff"].height - 2 >= 4
        if regions["diff"].height - 2 > max(diff, files):
            assert regions["remarks"].height - 2 == remarks
            assert regions["files"].height - 2 >= files


def test_a_files_command_is_cut_only_if_there_is_no_room_for_it():
    size = Size(140, 38)
    beside = arrange(size, Needs(2, 6, 3, 40, 35, 12), "files")
    assert (beside["files"].width, beside["files"].y) == (77, beside["diff"].y)
    assert arrange(size, Needs(2, 6, 3, 40, 80, 12), "files")["files"].width == 140
    assert arrange(size, Needs(2, 6, 3, 40, 80, 400), "files")["files"].width == 78
