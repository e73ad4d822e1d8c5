"""Logs from data frames and files."""

import pickle
from decimal import Decimal
from fractions import Fraction

import lapsrl
import numpy as np
import pandas
import pytest

pytestmark = pytest.mark.filterwarnings("ignore::lapsrl.LapsrlWarning")


def described(log):
    """All that a log can be seen to hold."""
    features = [(f.name, f.categories, f.center, f.scale) for f in log.problem.context]
    summary = lapsrl.evaluate(log, ["epsilon_greedy"], seed=1).summary
    return len(log), log.problem.arms, features, repr(summary)


def small_frame(**columns):
    return pandas.DataFrame({"action": ["a", "b"] * 2, "reward": [1, 0, 0, 1], **columns})


def categories(frame, **options):
    return lapsrl.Log(frame, **options).problem.context[0].categories


def random_frame(rng, rows=200):
    whole, real = rng.integers(-3, 4, rows), rng.normal(0, 10.0 ** rng.integers(-6, 7), rows)
    words = rng.choice(["x", "Zürich", 'a "b", c', "two\nlines"], rows)
    kinds = {
        "float": real,
        "Float64": pandas.array(real, "Float64"),
        "decimal": [Decimal(f"{value:.9f}") for value in real],
        "object": pandas.Series([*whole[:50].tolist(), *real[50:]], dtype=object),
        "int8": whole.astype(np.int8),
        "Int64": pandas.array(whole, "Int64"),
        "id": (whole + 3).astype(np.uint64) + np.uint64(2**63),
        "bool": real > 0,
        "boolean": pandas.array(whole > 0, "boolean"),
        "text": words,
        "category": pandas.Categorical(words, [*np.unique(words)[::-1], "unused"]),
        "day": pandas.Timestamp("2024-01-05") + pandas.to_timedelta(whole, "D"),
    }
    arms = [["tea", "café", "a,b"], [1, 2, 10], [9.99, 10.0, 12.5]][rng.integers(3)]
    frame = pandas.DataFrame(
        {
            "action": rng.choice(arms, rows),
            "reward": [rng.random(rows) < 0.3, rng.lognormal(size=rows)][rng.integers(2)],
            "propensity": 1 / 3,
            **{name: kinds[name] for name in rng.permutation(list(kinds))[:6]},
        }
    )
    for name in frame.columns.intersection(["float", "Int64", "boolean", "decimal", "category"]):
        frame.loc[rng.integers(rows), name] = None
    return frame.set_axis(rng.permutation(rows))


@pytest.mark.parametrize("seed", range(20))
def test_a_data_frame_equals_its_csv_file(seed, tmp_path):
    rng = np.random.default_rng(seed)
    frame = random_frame(rng)
    frame.to_csv(tmp_path / "log.csv", index=False)
    listed = frame.columns.intersection(["int8", "Int64", "id"])[:1].tolist()
    options = {"missing": "drop", "categorical": listed, "ignore": frame.columns[-1]}
    from_file = lapsrl.Log(tmp_path / "log.csv", **options)
    assert described(lapsrl.Log(frame, **options)) == described(from_file)
    assert described(lapsrl.Log(frame, from_file.problem, **options)) == described(from_file)


def test_objects_that_are_numbers_are_numbers_and_a_stray_word_is_placed():
    prices = [Decimal("1.50"), Fraction(5, 2), 3, np.float32(5)]
    price = lapsrl.Log(small_frame(price=prices)).problem.context[0]
    assert (price.categories, price.center) == ([], 3)
    with pytest.raises(ValueError, match="row 4, column 'price': 'free' is not a number"):
        lapsrl.Log(small_frame(price=[1, 2.5, "free", 3]))
    for gap in (None, Decimal("NaN"), pandas.NA, "free", -999):
        frame = small_frame(price=[Decimal(1), gap, 2, 3])
        assert len(lapsrl.Log(frame, missing="drop", missing_values=["free", "-999"])) == 3


def test_long_ids_stay_apart_and_meet_their_buckets():
    ids = [2**60, 2**60 + 1] * 2
    for column in (ids, pandas.array(ids, "Int64"), pandas.Series(ids, dtype=object)):
        assert categories(small_frame(user=column)) == [str(2**60), str(2**60 + 1)]
    assert lapsrl.Log(small_frame(action=ids)).problem.arms == [str(2**60), str(2**60 + 1)]

    problem = lapsrl.Problem(["a", "b"], [lapsrl.Feature("user", buckets=100_000)])
    for users in ([2**60, 2**60 + 1], [7, 8], [7.0, 8.0]):
        rows = [(arm, (arm == "a") == (user == users[0]), user) for arm in "ab" for user in users]
        frame = pandas.DataFrame(rows * 200, columns=["action", "reward", "user"])
        agent = lapsrl.LiveAgent(problem, {"type": "epsilon_greedy", "epsilon": 0})
        agent.learn_log(lapsrl.Log(frame, problem))
        assert [agent.decide({"user": str(int(user))}).arm for user in users] == ["a", "b"]


def test_bools_fit_a_known_problem_as_in_a_live_context():
    frame = small_frame(member=[True, False] * 2, new=pandas.array([True] * 4, "boolean"))
    problem = lapsrl.Problem(["a", "b"], ["member", lapsrl.Feature("new", ["false", "true"])])
    assert len(lapsrl.Log(frame, problem)) == 4


def test_texts_are_kept_to_the_byte_whatever_the_options_for_files():
    texts = ["a\rb", "a\nb", " a", "Łódź"]
    frame = small_frame(note=texts)
    assert categories(frame, encoding="ISO-8859-2", delimiter="tab") == sorted(texts)


def test_a_name_stands_for_a_list_of_one_and_a_pandas_categorical_is_text():
    frame = small_frame(zip=[10115, 75001] * 2)
    assert categories(frame) == []
    assert categories(frame, categorical="zip") == ["10115", "75001"]
    assert categories(frame.astype({"zip": "category"})) == ["10115", "75001"]
    assert lapsrl.Log(frame, ignore="zip").problem.context == []


def test_eligible_arms_may_be_lists_beside_a_frame_of_items():
    items = pandas.DataFrame({"id": ["a", "b", "c|d"], "price": [Decimal(1), 2, 4]})
    shown = [["a", "c|d"], ("a", "b"), {"a"}, np.array(["b", "c|d", "a"])]
    options = {"eligible": "shown", "items": {"path": items, "key": "id"}}
    log = lapsrl.Log(small_frame(shown=shown, propensity=[0.5, 0.5, 1, 1 / 3]), **options)
    assert log.problem.arms == ["a", "b", "c|d"]
    assert lapsrl.evaluate(log, ["random"]).summary["mean_weight"][-1] == pytest.approx(1)
    with pytest.raises(ValueError, match="row 3, column 'shown': the chosen arm 'b' is not among"):
        lapsrl.Log(small_frame(shown=[["a"]] * 4), **options)


def test_a_faulty_frame_is_refused_with_its_cause():
    for frame, message in [
        (small_frame()[:0], "the data frame is empty"),
        (small_frame(x=1, y=2).rename(columns={"y": "x"}), "two columns are named 'x'"),
        (small_frame(x=[1, np.inf, 2, 3]), "row 3, column 'x': inf is over the limit"),
        (small_frame(x=["u", "v", "", "u"]), "row 4, column 'x': the value is missing"),
        (small_frame()["action"], "must be a path or a pandas data frame"),
    ]:
        with pytest.raises(ValueError, match=message):
            lapsrl.Log(frame)


def test_a_log_pickles_whole():
    frame = small_frame(
        x=[1, 2, 4, 8], shown=["a", "a|b"] * 2, near_a=1, near_b=[0, 1, 2, 3], new_a=1, new_b=0
    )
    items = pandas.DataFrame({"action": ["a", "b"], "price": [1, 2]})
    log = lapsrl.Log(frame, items=items, eligible="shown", pairs="near_", policies="new_")
    assert described(pickle.loads(pickle.dumps(log))) == described(log)
