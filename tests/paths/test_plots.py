import numpy as np
import pytest
from matplotlib.figure import Figure

import lassocert as lc
from lassocert.reports.path_plots import save_plot


@pytest.fixture
def ax():
    return Figure().subplots()


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_path_draws_the_largest_coefficients_by_name(ax):
    names = [f"_${j}^$" for j in range(13)]  # Matplotlib would hide these, and fail on them as mathematics.
    problem = lc.Problem(np.eye(13), 13 * np.arange(13.0), 0, fit_intercept=False, feature_names=names)
    lc.plot_path(lc.solve_path(problem, [0.5, 4, 0]), ax)
    ax.figure.draw_without_rendering()
    assert legend(ax) == [*names[:2:-1], "2 more"]
    np.testing.assert_allclose(ax.lines[1].get_xydata(), [[0, 156], [0.5, 149.5], [4, 104]])


def test_cross_validation_marks_its_choice(data, ax):
    result = lc.cross_validate(lc.Problem(*data, 0), count=12, rule="1se")
    curve, least, chosen = lc.plot_cross_validation(result, ax).lines
    np.testing.assert_array_equal(curve.get_ydata(), result.mean_error[::-1])
    assert (least.get_xdata()[0], chosen.get_xdata()[0]) == (result.lam_min, result.lam_1se)
    assert [label for label in legend(ax) if "chosen" in label] == [f"lam_1se = {result.lam:.3g} (chosen)"]


def test_convergence_needs_a_trace(data, ax):
    problem = lc.Problem(*data, 0.1)
    fits = {method: lc.solve(problem, method, trace=True) for method in ("cd", "fista")}
    assert legend(lc.plot_convergence(fits, ax)) == ["cd", "fista"]
    assert ax.lines[1].get_ydata()[0] == fits["fista"].trace.gap[0]
    with pytest.raises(ValueError, match="trace=True"):
        lc.plot_convergence(lc.solve(problem), ax)


def test_the_suffix_names_the_format(data, tmp_path):
    empty_path = lc.solve_path(lc.Problem(*data, 0), [1e3])
    save_plot(lc.plot_path, empty_path, tmp_path / "path.png")
    with pytest.raises(ValueError, match="xyz"):
        save_plot(lc.plot_path, empty_path, tmp_path / "path.xyz")
    assert [file.read_bytes()[:4] for file in tmp_path.iterdir()] == [b"\x89PNG"]
