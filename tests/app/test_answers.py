"""The Label page, and what users ask of a result: how many, what is it, new rows, and does the graph help."""

import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from l1core import GraphClassifier
from tests import browser as b
from tests.app import samples

SURVEY = pd.read_csv(io.BytesIO(samples.survey()), index_col="id")


def send(page, address, frame, title):
    b.visit(page, f"{address}/data?data=moons")
    b.upload(page, "survey.csv", frame.to_csv().encode())
    b.open_page(page, title)


def asked(page):
    return page.locator(".card.current .name").inner_text().removeprefix("id ")


def exported(page):
    page.get_by_text("Export results").click()
    return pd.read_csv(io.BytesIO(b.download(page, "Predictions")[1]), index_col="id")


def test_rows_are_labelled_by_name_and_by_key_and_none_is_lost(page, address):
    send(page, address, SURVEY.drop(columns="label"), "Data")
    b.choose(page, "file_label", "None")
    b.open_page(page, "Label")
    names, given = [], {}
    while len(given) < 12:
        if not page.locator(".card.current").count():
            b.settle(page)
        row = asked(page)
        given[row] = name = SURVEY.label[row]
        if name in names:
            page.keyboard.press(str(names.index(name) + 1))
        else:
            names.append(name)
            page.get_by_label("A new class").fill(name)
            page.keyboard.press("Enter")
            expect(page.locator(".l1-cards .classes")).to_contain_text(name)
    expect(page.locator(".title").first).to_contain_text("12 labels: about")
    page.reload()
    b.settle(page)
    page.keyboard.press("u")
    expect(page.locator(".title").first).to_contain_text("11 labels")
    assert asked(page) == given.popitem()[0]

    table = exported(page)
    assert table.label.dropna().to_dict() == given
    assert table.prediction.tolist() == SURVEY.label.tolist()
    assert table.travel.tolist() == SURVEY.travel.tolist()
    features = SURVEY.drop(columns="label").fillna(SURVEY.age.median())
    model = GraphClassifier().fit(features, table.label)
    assert np.allclose(table.confidence, model.label_distributions_.max(axis=1), atol=1e-3)


def test_a_doubted_label_is_mended_or_confirmed(page, address):
    wrong = SURVEY.copy()
    wrong.loc[["r0", "r1"], "label"] = "south"
    send(page, address, wrong, "Label")
    expect(page.locator(".doubts")).to_contain_text("Doubted labels: 2")
    page.get_by_role("button", name="Change to north").click()
    page.get_by_role("button", name="Keep south").click()
    b.settle(page)
    page.reload()
    b.settle(page)
    assert not page.locator(".doubt").count()
    assert exported(page).label[["r0", "r1"]].tolist() == ["north", "south"]


def test_a_class_added_to_built_in_data_is_text_and_is_in_the_link(page, address):
    b.visit(page, f"{address}/label?data=iris")
    page.get_by_label("A new class").fill("<img src=x>")
    page.keyboard.press("Enter")
    expect(page.locator(".title").first).to_contain_text("10 labels")
    b.visit(page, page.url)
    expect(page.locator(".l1-cards .classes button").last).to_contain_text("<img src=x>")


def test_clusters_are_counted_described_and_extended_to_new_rows(page, address):
    X = np.random.default_rng(0).normal(size=(150, 2))
    frame = pd.DataFrame(
        {"year": 2000 + 9 * (np.arange(150) % 3) + X[:, 0] / 4, "mass": X[:, 1]}
    ).rename_axis("id")
    send(page, address, frame, "Clustering")
    assert b.controls(page)["clusters"] == "3"
    expect(page.get_by_text("Stability", exact=True)).to_be_visible()
    expect(page.get_by_text("high year")).to_be_visible()
    expect(page.get_by_test_id("stAlert")).to_contain_text("year")
    page.get_by_text("Predict new rows").click()
    new = frame.iloc[[0, 1, 2, 3], ::-1].to_csv().encode()
    page.locator("input[type=file]").set_input_files(
        {"name": "new.csv", "mimeType": "text/csv", "buffer": new}
    )
    found = pd.read_csv(io.BytesIO(b.download(page, "All 4 rows")[1])).cluster.tolist()
    assert (sorted(found[:3]), found[3]) == ([1, 2, 3], found[0])


def test_new_rows_get_their_classes_on_each_learners_page(page, address):
    send(page, address, SURVEY, "Data")
    file = {"name": "new.csv", "mimeType": "text/csv", "buffer": SURVEY.iloc[:3, 3::-1].to_csv().encode()}
    for title in ("Label", "Propagation", "Laplacian RLS"):
        b.open_page(page, title)
        page.get_by_text("Predict new rows").click()
        page.locator("input[type=file]").set_input_files(file)
        found = pd.read_csv(io.BytesIO(b.download(page, "All 3 rows")[1]))
        assert found.prediction.tolist() == SURVEY.label[:3].tolist()


def test_each_page_says_when_the_baseline_wins(page, address):
    for link, words in (
        ("propagation?data=iris&graph=knn&k=1", "logistic regression wins"),
        ("clustering?data=iris&graph=epsilon&epsilon=0.1", "k-means wins"),
        ("rls?data=circles&boundary=gaussian", "plain RLS is behind"),
        ("rls?data=moons", "plain RLS is level"),
        ("explore?values=3&seeds=1", "logistic regression is behind"),
    ):
        b.visit(page, f"{address}/{link}")
        expect(page.get_by_text(words)).to_be_in_viewport()
