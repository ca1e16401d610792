"""The algorithm on plain functions, against exact posteriors. The large study is a script."""

import numpy as np
import pytest
from scipy import stats

from ecosim.calibration.diagnoses import AT_EDGE, FAR_FROM_DATA, FEW_DRAWS, NOT_IDENTIFIED, diagnose
from ecosim.calibration.inference import METHODS, Settings, infer
from ecosim.calibration.priors import read_priors
from ecosim.calibration.proposals import Batch, Proposal, importance_weights
from ecosim.calibration.samples import Sample, quantiles
from scripts.exact_posteriors import PROBLEMS, Problem, study


def assert_exact(problem, data, tolerance=0.2, **options):
    posterior = problem.fit(np.array(data, float), Settings.chosen(1, **{"runs": 6000} | options)).posterior
    values, (mean, sd) = problem.values(posterior.scores), problem.exact(np.array(data, float))
    found = posterior.weights @ values
    np.testing.assert_allclose((found - mean) / sd, 0, atol=tolerance)
    np.testing.assert_allclose(np.sqrt(posterior.weights @ (values - found) ** 2) / sd, 1, atol=tolerance)


DATA = [[1.5], [30], [0], [25], [0.5, 9.7, 30, 500], np.linspace(-1, 2, 40)]


@pytest.mark.parametrize(("name", "data"), list(zip(PROBLEMS, DATA, strict=True)), ids=list(PROBLEMS))
def test_mean_and_spread_match_the_exact_posterior(name, data):
    assert_exact(PROBLEMS[name], data, 0.2 if len(data) < 40 else 0.5)


def test_rejection_needs_its_adjustment_and_is_exact_with_it():
    problem, options = PROBLEMS["a normal mean, normal prior"], {"method": "rejection", "keep": 2500}
    assert_exact(problem, [1.5], 0.05, **options)
    with pytest.raises(AssertionError):
        assert_exact(problem, [1.5], adjust=False, **options)


def test_the_weights_undo_the_proposals():
    """The data say little, so draws that gather near them would be taken for knowledge."""
    weak = Problem(
        [stats.norm(0, 1)],
        lambda values, random: random.normal(values, 1),
        lambda _, values, data: stats.norm.logpdf(data[0], values, 1),
    )
    assert_exact(weak, [3.0], 0.12, adjust=False, rounds=10, runs=12_000, keep=600)


def test_weighted_draws_of_any_proposal_have_the_priors_moments():
    random = np.random.default_rng(0)
    first = Batch.from_prior(300, 2, random)
    rows = np.flatnonzero(first.scores @ [1, 1] > 1.5)
    proposal = Proposal.around(Sample(rows, first.scores[rows], np.full(len(rows), 1 / len(rows))))
    batches = [first, Batch(proposal.draw(20_000, random), proposal)]
    scores = np.concatenate([batch.scores for batch in batches])
    weights = importance_weights(batches, scores, np.arange(len(scores)))
    assert scores.mean() > 0.9
    np.testing.assert_allclose(weights @ scores, 0, atol=0.05)
    np.testing.assert_allclose((scores.T * weights) @ scores, np.eye(2), atol=0.07)


@pytest.mark.parametrize("method", METHODS)
def test_intervals_cover_the_truth_in_nine_of_ten_data_sets(method):
    found = study(PROBLEMS["a normal mean, normal prior"], 100, runs=600, method=method)
    assert 0.83 <= found["covered"] <= 0.96  # the central 97 % of a binomial with 100 and 0.9
    assert found["SD ratio"] == pytest.approx(1, abs=0.05)
    assert found["called far"] <= 0.02


def test_the_units_of_a_statistic_do_not_matter():
    def fitted(size):
        def simulate(scores, random):
            return random.normal(scores, 0.3) * [1, size]

        return infer(simulate, 2, np.array([0.5, size]), Settings.chosen(3, 500)).posterior

    np.testing.assert_allclose(fitted(1e6).scores, fitted(1e-6).scores, atol=1e-6)


def test_a_statistic_that_never_varies_does_no_harm():
    plain = PROBLEMS["a normal mean, normal prior"]

    def simulate(values, random):
        return np.column_stack([plain.simulate(values, random), np.zeros(len(values))])

    assert_exact(Problem(plain.distributions, simulate, plain.log_likelihood), [1, 0])


def test_both_of_two_modes_are_kept():
    squared = infer(lambda z, random: random.normal(z**2, 0.1), 1, np.array([2.0]), Settings.chosen(1, 3000))
    scores, weights = squared.posterior.scores[:, 0], squared.posterior.weights
    assert weights[scores > 0].sum() == pytest.approx(0.5, abs=0.1)
    assert weights @ np.abs(scores) == pytest.approx(2**0.5, abs=0.05)


def test_a_new_draw_falls_below_a_quantile_as_often_as_it_says():
    assert quantiles(np.arange(1.0, 20), np.full(19, 1 / 19), [0.05, 0.5, 0.95]) == pytest.approx([1, 10, 19])
    assert quantiles(np.array([1.0, 2, 3]), np.array([0.01, 0.01, 0.98]), [0.5])[0] > 2.9


def diagnosed(distributions, simulate, data, **options):
    problem = Problem(distributions, simulate, None)
    evidence = problem.fit(np.array(data, float), Settings.chosen(1, **{"runs": 1500} | options))
    priors = read_priors(dict(zip("abc", distributions, strict=False)))
    return {one.kind: one for one in diagnose(priors, list("xyz"), evidence)}, evidence


def noisy(values, random):
    return random.normal(values, 0.03)


UNIT = stats.uniform(0, 1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("data", [[0.5, 0.5], [0.12, 0.88]], ids=["central", "near the edges"])
def test_a_sound_fit_draws_no_diagnosis(data, method):
    assert diagnosed([UNIT, UNIT], noisy, data, method=method, runs=3000)[0] == {}


def test_a_key_without_effect_is_not_identified():
    found, _ = diagnosed([UNIT, UNIT], lambda values, random: noisy(values[:, :1], random), [0.5])
    assert {kind: one.names for kind, one in found.items()} == {NOT_IDENTIFIED: ("b",)}


def test_keys_that_make_up_for_each_other_are_not_identified():
    def simulate(values, random):
        return noisy(np.column_stack([values[:, 0] + values[:, 2], values[:, 1]]), random)

    found, _ = diagnosed([stats.norm(0, 1)] * 3, simulate, [0, 0])
    assert {kind: one.names for kind, one in found.items()} == {NOT_IDENTIFIED: ("a", "c")}


@pytest.mark.parametrize(
    ("prior", "value", "words"),
    [(UNIT, 1.02, "upper"), (stats.loguniform(0.1, 10), 0.1, "lower"), (stats.norm(0, 0.1), 0.3, "upper")],
)
def test_a_posterior_at_the_edge_of_its_prior_is_reported_and_stays_within_it(prior, value, words):
    found, evidence = diagnosed([prior], noisy, [value])
    assert list(found) == [AT_EDGE]
    assert f"a presses on the {words} edge" in found[AT_EDGE].text
    assert (prior.pdf(read_priors({"a": prior})["a"].values(evidence.posterior.scores)) > 0).all()


@pytest.mark.parametrize("method", METHODS)
def test_data_that_no_run_reaches_are_reported_and_not_adjusted_to(method):
    found, evidence = diagnosed([UNIT, UNIT], noisy, [0.5, 3], method=method)
    assert found[FAR_FROM_DATA].names == ("y",)
    assert evidence.posterior is evidence.kept


def test_data_that_are_reached_only_one_at_a_time_are_reported():
    found, _ = diagnosed([UNIT], lambda values, random: noisy(values[:, [0, 0]], random), [0.35, 0.65])
    assert set(found[FAR_FROM_DATA].names) == {"x", "y"}


def test_a_posterior_of_few_draws_is_reported():
    assert FEW_DRAWS in diagnosed([UNIT], noisy, [0.5], keep=15)[0]
