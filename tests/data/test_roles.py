import pickle

import numpy as np
import pandas as pd
import pytest

from l1core.data.dataset import UnclearRole
from l1core.data.export import class_names
from l1core.data.reader import read_dataset, read_table, to_dataset
from l1core.data.roles import default_roles

rng = np.random.default_rng(0)
N = 60
POINTS = pd.DataFrame(rng.normal(size=(N, 3)).round(3), columns=list("uvw"))
CLASSES = rng.permutation(np.arange(N) % 3)
WORDS = np.array(["oak", "elm", "ash"])[CLASSES]
FEW = np.arange(N) % 10 == 0


def read(source, *, index=False, names=True, **options):
    text = source if isinstance(source, str) else source.to_csv(index=index, header=names)
    return read_dataset(text.encode(), **options)


def with_first(name, values, frame=POINTS):
    return pd.concat([pd.DataFrame({name: values}), frame], axis=1)


@pytest.mark.parametrize("index", [rng.permutation(N), np.arange(N) * 3 + 2, np.arange(N) % 30])
@pytest.mark.parametrize("heading", ["", "Unnamed: 0", "rownames"])
def test_an_index_is_the_id(index, heading):
    data = read(with_first(heading, index))
    assert (data.features, data.ids.tolist()) == (tuple("uvw"), index.astype(str).tolist())


@pytest.mark.parametrize(
    "heading", ["customerid", "PatientID", "user_id", "Sample code number", "S.No", "No."]
)
def test_an_id_is_known_by_its_heading(heading):
    data = read(POINTS.assign(**{heading: rng.choice(90_000, N, replace=False)}))
    assert (data.features, data.id_name) == (tuple("uvw"), heading)


@pytest.mark.parametrize(
    "heading", ["acid", "lipid", "amount paid", "thyroid", "number of visits", "population"]
)
def test_a_measurement_in_whole_numbers_stays_a_feature(heading):
    assert read(with_first(heading, rng.choice(900_000, N, replace=False))).features == (heading, *"uvw")


def test_a_specimen_number_may_repeat():
    assert read(POINTS.assign(**{"Specimen Number": np.arange(N) % 12 + 1})).features == tuple("uvw")
    assert read(with_first("subject", [f"S{i % 12}" for i in range(N)])).id_name == "subject"
    serial = rng.integers(1_000_000, 1_400_000, N)
    serial[:3] = serial[3]
    assert read(with_first("serial", serial), names=False).id_name == "column 1"


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize(
    "features", [POINTS, pd.DataFrame(rng.integers(1, 11, (N, 6)))], ids=["real", "scores"]
)
def test_an_unnamed_end_column_of_class_numbers_is_the_label(first, features):
    data = read(
        with_first("c", CLASSES + 1, features) if first else features.assign(c=CLASSES + 1), names=False
    )
    assert np.array_equal(data.X, features)
    assert np.array_equal(data.y, CLASSES)


@pytest.mark.parametrize("seed", range(10))
def test_answers_and_counts_on_one_scale_have_no_label(seed):
    random = np.random.default_rng(seed)
    tables = (random.integers(1, 6, (N, 5)), random.integers(0, 2, (N, 8)), random.poisson(0.2, (200, 30)))
    for values in (*tables, random.poisson(4, (200, 10))):
        assert np.array_equal(read(pd.DataFrame(values), names=False).X, values)


def test_an_outcome_is_the_label_and_other_flags_are_features():
    flag, other = CLASSES % 2, rng.integers(0, 2, N)
    assert np.array_equal(read(POINTS.assign(site=WORDS, relapsed=flag)).y, flag)
    assert np.array_equal(read(with_first("Survived", flag).assign(port=WORDS)).y, flag)
    assert read(with_first("u0", POINTS.u).assign(smokes=other, x=POINTS.v)).classes == ()
    assert read(pd.get_dummies(POINTS.assign(shop=WORDS), dtype=int)).classes == ()
    assert read(POINTS.assign(n_rooms=CLASSES + 1)).classes == ()


@pytest.mark.parametrize("frame", [POINTS.assign(origin=CLASSES + 1), with_first("origin", CLASSES % 2)])
def test_an_unclear_role_is_asked_about(frame):
    with pytest.raises(UnclearRole, match=r"'origin'.*label=.*--label") as raised:
        read(frame)
    assert pickle.loads(pickle.dumps(raised.value)).column == "origin"
    assert read(frame, label="origin").features == read(frame, features=list("uvw")).features == tuple("uvw")
    assert read(frame, label=None).features == read(frame, features=list(frame)).features == tuple(frame)


def test_a_first_column_that_the_others_foretell_is_asked_about():
    frame = pd.DataFrame({"a": WORDS, "b": np.array(list("xyz"))[CLASSES], "c": rng.choice(list("pq"), N)})
    with pytest.raises(UnclearRole, match="column 1"):
        read(frame, names=False)
    assert read(frame[["c", "b", "a"]], names=False).classes == ("ash", "elm", "oak")


@pytest.mark.parametrize("labels", [WORDS, CLASSES.astype(str), (100 * CLASSES).astype(str)])
def test_the_partly_filled_column_is_the_label(labels):
    given = np.where(FEW, labels, "")
    data = read(POINTS.assign(known=given, site=rng.choice(["north", "south"], N)))
    assert class_names(data.classes, data.y).tolist() == given.tolist()
    assert data.features == (*"uvw", "site")


def test_labels_that_are_not_in_use_are_no_features():
    frame = POINTS.assign(known=np.where(FEW, WORDS, ""), ticked=np.where(FEW, "x", ""), group=WORDS)
    assert read(frame, label="group").features == read(frame, label=None).features == (*"uvw", "ticked")


def test_labels_stay_as_typed_and_one_number_is_one_class():
    data = read("v,label\n5,10\n3,1.0\n4,\n7,02\n8,None\n9,1\n6,2\n")
    assert (data.classes, data.y.tolist()) == (("1", "02", "2", "10", "None"), [3, 0, -1, 1, 4, 0, 2])


@pytest.mark.parametrize(
    "labels, marks, classes",
    [
        ("0 1 -1 -1.0", None, ("0", "1")),
        ("1.000e+00 2.000e+00 -1.000e+00", None, ("1", "2")),
        ("+1 -1 1", None, ("-1", "1")),
        ("-2 -1 0 1", None, ("-2", "-1", "0", "1")),
        ("a b Unknown", None, ("a", "b")),
        ("known unknown", None, ("known", "unknown")),
        ("-1 0 1", "", ("-1", "0", "1")),
        ("0.0 1.0 2.0", 0, ("1.0", "2.0")),
        ("a b todo x", ["todo", "X"], ("a", "b")),
    ],
)
def test_the_mark_for_unlabelled(labels, marks, classes):
    text = "v,label\n" + "".join(f"{i / 2},{label}\n" for i, label in enumerate(labels.split()))
    assert read(text, unlabelled=marks).classes == classes


def test_many_classes_are_no_measurements():
    assert len(read(POINTS.assign(label=np.arange(N) // 2)).classes) == N // 2


def test_a_continuous_target_is_neither_label_nor_feature():
    frame = POINTS.assign(target=POINTS.sum(axis=1))
    data = read(frame)
    assert (data.features, data.classes, list(data.extras)) == (tuple("uvw"), (), ["target"])
    for options in ({"label": "target"}, {"require_labels": True}):
        with pytest.raises(ValueError, match="'target' holds measurements, not classes"):
            read(frame, **options)


def test_categories_and_free_text_are_features_and_the_rest_travels_along():
    frame = pd.DataFrame(
        {
            "Name": [f"Smith, Mr. John Henry {i}" for i in range(N)],
            "age": np.where(FEW, np.nan, POINTS.u),
            "tree": np.where(FEW, "?", WORDS),
            "member": CLASSES == 1,
            "doors": np.array(["2", "4", "5more"])[CLASSES],
            "review": [f"it was good for {i} days" for i in range(N)],
            "ticket": [f"PC {i}" if i % 4 == 0 else f"0{i * 977}" for i in range(N)],
            "day": pd.date_range("2020-01-01", periods=N).astype(str),
            "class": CLASSES,
        }
    )
    data = read(frame)
    kinds = {"age": "float64", "tree": "category", "member": "category", "doors": "category", "review": "str"}
    assert data.X.dtypes.astype(str).to_dict() == kinds
    assert np.array_equal(data.X["tree"].isna(), FEW)
    assert data.X["age"][0] == frame["age"].median()
    assert (data.id_name, data.extras.to_dict("list")) == ("Name", frame[["ticket", "day"]].to_dict("list"))

    sample = pickle.loads(pickle.dumps(data)).sample(20)
    rows = frame.set_index("Name").loc[sample.ids]
    assert sample.X["review"].tolist() == rows["review"].tolist()
    assert sample.extras["ticket"].tolist() == rows["ticket"].tolist()


def test_a_repeated_word_among_measurements_is_a_gap():
    data = read(POINTS.assign(v=np.where(FEW, "n.d.", POINTS.v.astype(str))))
    assert data.X[0, 1] == POINTS.v[~FEW].median()
    assert "'n.d.' was read as a missing value" in " ".join(data.notes)


def test_every_column_gets_a_role_or_a_reason():
    text = ",PatientId,v,v,same,remark,true_label,guess\n" + "".join(
        f"{i},{90 - i},{i * i},{i / 3},7,r{i},{i % 2},{'ab'[i % 2]}\n" for i in range(6)
    )
    table = pickle.loads(pickle.dumps(read_table(text.encode())))
    roles = default_roles(table)
    assert (roles.label, roles.id, roles.features) == ("true_label", "PatientId", ("v", "v (2)", "guess"))
    assert roles.aside == {"column 1": "row numbers", "same": "constant", "remark": "names or codes"}
    notes = " ".join(to_dataset(table, label="guess").notes)
    assert all(repr(name) in notes for name in ("column 1", "same", "remark", "true_label"))


def test_coordinates_are_neither_labels_nor_row_numbers():
    assert read("x,y\n0,1\n1,0\n2,1\n3,0\n").features == ("x", "y")
    assert read("t,label\n0,a\n1,\n2,\n3,b\n").features == ("t",)
    assert read("x1,x2,y\n5,1,0\n2,0,1\n3,1,1\n").features == ("x1", "x2")


def test_a_measurement_may_share_a_word_with_a_role():
    data = read("sample,target speed,index,Name\n31,1.5,1.33,a\n17,2,1.5,b\n20,3,1.4,a\n8,1,1.2,b\n")
    assert (data.id_name, data.features, data.classes) == ("sample", ("target speed", "index"), ("a", "b"))
