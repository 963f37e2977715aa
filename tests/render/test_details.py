from grokview.render.details import sparkline


def test_a_sparkline_fits_its_width():
    assert sparkline([0, 7, 14], 10) == "▁▅█"
    assert sparkline([0, 0, 5, 5], 2) == "▁█"
