"""What is refused, and with which words."""

import pytest
from formula_tools import herd
from hypothesis import given, settings
from hypothesis import strategies as st

import ecosim
from ecosim.expressions.functions import FUNCTIONS
from ecosim.expressions.syntax import MOST_CHARACTERS, MOST_DEPTH

# Only `evaluate` reads the parameters here.
pytestmark = pytest.mark.filterwarnings("ignore:parameters.*no formula uses it")


@pytest.fixture(scope="module")
def sim():
    layers = {"scent": {"value": 0, "decay": "1 / hour"}, "tide": {"value": "x / m + hour_of_day"}}
    return herd(20, {"parameters": {"beta": 0.5, "día": 1, "g": 2}, "columns.day": {}, "layers": layers})


@pytest.mark.parametrize(
    ("text", "words", "marked"),
    [
        ("1 + betta * 2", "unknown name 'betta'.*beta", "betta"),
        ("día + día + hungr", "hunger", "hungr"),
        ("a +\n  expp(a)", "unknown function 'expp'.*exp", "expp"),
        ("a + " * 60 + "zz" + " + a" * 30, "unknown name", "zz"),
        ("age > 2 * day", "both a column and a unit", "day"),
        ("3 * g", "both a unit and a parameter", "g"),
        ("2 * (age + x)", "cannot add a time and a length", "age + x"),
        ("age > 3", "cannot compare a time and a plain number", "age > 3"),
        ("exp(-age)", "must be a plain number, but is a time", "-age"),
        ("count_near(8)", r"must be a length.*\* m", "8"),
        ("count_near(-m)", "cannot be negative", "-m"),
        ("x ** a", "small, fixed power", "x ** a"),
        ("a ** x", "exponent must be a plain number", "x"),
        ("x if a else age", "cannot choose between", "x if a else age"),
        ("mean_near(other.x, m, default=1)", "a length and a plain", "mean_near(other.x, m, default=1)"),
        ("mean_near(a, m, default=1, default=2)", "is written", "mean_near(a, m, default=1, default=2)"),
        ("1 + sex", "has labels", "sex"),
        ("sex == 1", "has labels", "sex"),
        ('sex < "male"', "has labels", "sex"),
        ('sex == "femal"', "unknown label.*female", '"femal"'),
        ("other.a", "known only in", "other.a"),
        ("count_near(distance)", "known only in", "distance"),
        ("aim + 1", "unknown name", "aim"),
        ("a ^ 2", r"written \*\*", "a ^ 2"),
        ("np.exp(a)", "bare name", "np.exp"),
        ("__import__('os')", "unknown function", "__import__"),
        ("1 + a[0]", "cannot have this", "a[0]"),
        ("clip(a, 1)", r"is written clip\(x, low, high\)", "clip(a, 1)"),
        ("table(a, [1, 0], [1, 2])", "and rise", "[1, 0]"),
        ("table(a, [0, b], [1, 2])", "fixed numbers", "[0, b]"),
        ("table(a, [0, 1], [1])", "2 points but 1 values", "table(a, [0, 1], [1])"),
        ('during("13-01", "03-31")', "a month and a day", '"13-01"'),
        ("survival(80)", "from 0 to 1", "survival(80)"),
        ("1e999 * a", "too large", "1e999"),
        ("a = 1", "written ==", "="),
        ("a +\u200b1", "invisible", "?"),
    ],
)
def test_a_fault_is_named_and_marked(sim, text, words, marked):
    with pytest.raises(ecosim.ScenarioError, match=f"^formula: .*{words}") as fault:
        sim.evaluate(text)
    _, shown, marks = str(fault.value).splitlines()
    assert shown[marks.index("^") : len(marks)] == marked


def rule(**keys):
    return {"processes.mine": {"kill": "mine"} | keys}


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        (rule(rate="0.1"), r"processes.mine.rate: must be a rate; write 0.1 / year"),
        (rule(rate=0.1), r"processes.mine.rate: must be a rate; write 0.1 / year"),
        (rule(rate="-1 / year"), "processes.mine.rate: cannot be negative"),
        (rule(rate="2 days"), "must be a rate, but is a time"),
        (rule(rate="0.1 / d") | {"parameters.d": 2}, "must be a rate"),
        (rule(when="a > 1 / s"), "unknown name 's'"),
        (rule(when="age"), "processes.mine.when: must be a plain number"),
        (rule(every=5), "processes.mine.every: must be a time with its unit"),
        (rule(species="rabit"), "processes.mine.species: unknown species.*rabbit"),
        (rule(set={"age": 5}), "processes.mine.set.age: must be a time"),
        (rule(set={"id": 5}), "cannot be edited"),
        (rule(set={"sex": 1}), "processes.mine.set.sex: "),
        (rule(set={"hungr": 5}), "no such column.*hunger"),
        (rule(deposit={"sent": 1}), "processes.mine.deposit.sent: unknown layer"),
        (rule(steer=["x", "age"]), r"steer\[1\]: must be a length"),
        (rule(table="bushes", steer=[1, 0]), "only animals"),
        (rule(table="bushes", when="a"), "a column of the animals"),
        ({"processes.mine.when": "a"}, "needs set, kill, steer or deposit"),
        ({"layers.noise.value": "random()"}, "layers.noise.value: a layer cannot be random"),
        ({"layers": {"p.value": "q", "q.value": "p"}}, "computed from itself: p → q → p"),
        ({"layers.p.value": "count_near(m)"}, "has neighbours"),
        ({"drivers.p.value": "elevation / m"}, "one number for the whole world"),
        ({"series.p": {"mean": "a", "sum": "a"}}, "exactly one of"),
    ],
)
def test_a_scenario_is_refused_on_loading(sim, changes, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        sim.scenario.replace(changes)


@pytest.mark.parametrize(
    "rate", ["2 / second", "2 / s", "2/s", "120 / min", "7200 per hour", "172800 / days"]
)
def test_a_rate_can_be_a_quantity_in_any_spelling(rate):
    sim = herd(1, {"layers.scent": {"value": 1, "decay": rate}})
    sim.step(10)
    assert sim.layers["scent"][5, 5] == pytest.approx(0.1353352832366127)


NESTS = ["-{}", "{} + a", "abs({})", "({} < 1)", "({} in [1, 2])", "(1 and {})"]
NESTS += ["(0 if {} else 1)", "table({}, [0], [1])", "min({}, 1)"]


def nested(form, depth, text="a"):
    for _ in range(depth):
        text = form.format(text)
    return text


@pytest.mark.parametrize("form", NESTS)
def test_a_formula_can_be_as_deep_as_the_limit_and_no_deeper(sim, form):
    assert len(sim.evaluate(nested(form, MOST_DEPTH - 1))) == 20
    for depth in (MOST_DEPTH + 1, MOST_CHARACTERS // len(form) - 1):
        with pytest.raises(ecosim.ScenarioError, match=f"more than {MOST_DEPTH} levels"):
            sim.evaluate(nested(form, depth))


@pytest.mark.parametrize("form", ["sum_near({}, m)", "count_near(m, {})"])
def test_so_can_neighbour_functions(sim, form):
    assert len(sim.evaluate(nested(form.format("{} + other.a"), MOST_DEPTH // 2 - 1))) == 20
    with pytest.raises(ecosim.ScenarioError, match="nothing of the neighbour"):
        sim.evaluate(nested(form, MOST_DEPTH - 1))


def test_deep_layers_can_be_written_in_any_order():
    layers = {f"n{i}": {"value": nested("abs({})", MOST_DEPTH - 1, f"n{i + 1} + 1")} for i in range(12)}
    assert herd(1, {"layers": layers | {"n12": {"value": 2}}}, side=10).evaluate("n0") == 14


def test_a_formula_can_be_as_long_as_the_limit_and_no_longer(sim):
    assert len(sim.evaluate("a".ljust(MOST_CHARACTERS))) == 20
    with pytest.raises(ecosim.ScenarioError, match="10,001 characters; a formula can have 10,000"):
        sim.evaluate("a".ljust(MOST_CHARACTERS + 1))
    with pytest.raises(ecosim.ScenarioError, match="formula: is too large"):
        sim.evaluate(f"max({'normal(),' * 450})")


def test_a_name_with_two_meanings_harms_no_other_formula(sim):
    assert sim.evaluate("beta * hour + 0 * m")[0] == 1800


ATOMS = "a b x age id sex beta scent tide slope ground time m km second 0 1 2 0.5 -1 1e308 1e-320 True"
ATOMS = [*ATOMS.split(), "other.a", "other.x", "other.tide", "other.sex", "distance", '"male"', '"deer"']
SIGNS = ["+", "-", "*", "/", "**", "%", "<", "==", " and ", " or ", " in ", " if a else "]
SCRAPS = [*ATOMS, *SIGNS, *FUNCTIONS, *"()[]{},.:='\"#\\\n\t\0 _jef!@~é²\ud800", "lambda", "not", "0x", "if"]


def _larger(parts):
    several = st.lists(parts, max_size=4).map(", ".join)
    return st.one_of(
        st.builds("({}{}{})".format, parts, st.sampled_from(SIGNS), parts),
        st.builds("{}({})".format, st.sampled_from(list(FUNCTIONS)), several),
        st.builds("{}({}, {} * m, {})".format, st.sampled_from(["mean_near", "of_nearest"]), *[parts] * 3),
        st.builds("interpolate({}, [0, 1], [{}, {}])".format, *[parts] * 3),
        st.builds("[{}]".format, several),
    )


TEXTS = st.one_of(
    st.recursive(st.sampled_from(ATOMS), _larger, max_leaves=8),
    st.lists(st.sampled_from(SCRAPS), max_size=10).map("".join),
    st.text(max_size=12),
)


@settings(max_examples=300, derandomize=True, database=None, deadline=None)
@given(text=TEXTS)
def test_any_text_gives_values_or_a_scenario_error(sim, text):
    try:
        outcome = len(sim.evaluate(text))
    except ecosim.ScenarioError as error:
        outcome = str(error).partition(":")[0]
    assert outcome in (20, "formula")


def test_a_label_without_quotes_is_recognised():
    with pytest.raises(ecosim.ScenarioError, match='a label is written in quotes, as "rabbit"'):
        herd(3).evaluate("species == rabbit")
