"""A visitor's files, drawing and clicked labels are neither changed nor lost."""

import io
import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser import (
    choose,
    click_at,
    control,
    controls,
    download,
    open_page,
    position_of,
    press,
    query,
    settle,
    upload,
    visit,
)  # fmt: skip


def table(rows=60, every=10, seed=0):
    """Two clouds, with a label on one row in ``every``."""
    X = np.random.default_rng(seed).normal(size=(rows, 2)) + 9 * (np.arange(rows) % 2)[:, None]
    frame = pd.DataFrame({"id": [f"p{i}" for i in range(rows)], "a": X[:, 0], "b": X[:, 1]})
    return frame.assign(label=["xy"[i % 2] if i // 2 % every == 0 else "" for i in range(rows)])


def send(page, address, frame, name="mine.csv", settings=""):
    visit(page, f"{address}/data?data=moons&{settings}")
    upload(page, name, frame.to_csv(index=False).encode())


def labels_given(page):
    return int(re.search(r"l = (\d+)", page.locator(".formula").inner_text())[1])


def predictions(page):
    page.get_by_text("Export results").click()
    return pd.read_csv(io.BytesIO(download(page, "Predictions")[1]), index_col=0)


def test_a_sample_keeps_the_files_labels_and_the_clicked_rows(page, address):
    send(page, address, table(1000, every=100), settings="limit=100")
    open_page(page, "Propagation")
    assert labels_given(page) == 10
    before = predictions(page)
    place = next(i for i in range(20, 100) if before.prediction.iloc[i] == "y")
    click_at(page, *position_of(page, place))  # labels it x, against its cloud
    assert labels_given(page) == 11
    open_page(page, "Data")
    choose(page, "source", "Adjust")
    press(page, "Resample")
    open_page(page, "Propagation")
    after = predictions(page)
    assert labels_given(page) == 11
    assert len(set(after.index) - set(before.index)) > 50
    assert after.loc[before.index[place]].tolist()[:2] == ["x", 1.0]


def test_an_upload_and_its_clicks_survive_a_reload_and_no_link_carries_them(page, browser, address):
    send(page, address, table())
    open_page(page, "Propagation")
    click_at(page, *position_of(page, 5))
    page.reload()
    settle(page)
    assert (controls(page)["data"], labels_given(page)) == ("Your file", 7)
    press(page, "Copy link")
    link = page.get_by_label("Link", exact=True).input_value()
    assert "~" not in link + page.url
    stranger = browser.new_page()
    visit(stranger, link)
    expect(stranger.get_by_text("A link cannot carry uploaded")).to_be_visible()
    assert controls(stranger)["data"] == "Objects under changing light"
    stranger.close()


def test_clicks_stay_with_their_file(page, address):
    send(page, address, table())
    open_page(page, "Propagation")
    click_at(page, *position_of(page, 5))
    open_page(page, "Data")
    upload(page, "other.csv", table(seed=1).to_csv(index=False).encode())
    open_page(page, "Propagation")
    assert labels_given(page) == 6
    open_page(page, "Data")
    choose(page, "file", "mine.csv")
    choose(page, "file_id", "None")
    open_page(page, "Propagation")
    assert labels_given(page) == 7


def test_another_sheet_has_its_own_features_and_clicks(page, address):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        table(80).to_excel(writer, sheet_name="One", index=False)
        table(40).assign(c=np.arange(40) ** 0.5).to_excel(writer, sheet_name="Two", index=False)
    visit(page, f"{address}/data?data=moons")
    upload(page, "book.xlsx", book.getvalue())
    open_page(page, "Propagation")
    click_at(page, *position_of(page, 5))
    open_page(page, "Data")
    page.get_by_text("How the file is read").click()
    settle(page)
    choose(page, "file_part", "Two")
    expect(page.locator(".subtitle")).to_contain_text("40 points · 3 columns")
    open_page(page, "Propagation")
    assert labels_given(page) == 4


def test_clicks_on_generated_points_return_with_their_seed(page, address):
    visit(page, f"{address}/data?data=moons&clicks=3~0_5~1")
    press(page, "Resample")
    assert "clicks" not in query(page)
    expect(page.get_by_text("2 clicked labels")).to_be_visible()
    control(page, "seed").get_by_role("spinbutton").fill("0")
    page.keyboard.press("Enter")
    settle(page)
    assert query(page)["clicks"] == "3~0_5~1"


def test_no_quick_click_is_dropped(page, address):
    visit(page, f"{address}/propagation?data=clouds&size=40&per_class=0")
    click_at(page, *position_of(page, 0))
    for place in [position_of(page, row) for row in (39, 3, 30, 7, 25)]:
        page.mouse.click(*place)
        page.wait_for_timeout(40)
    expect(page.locator(".formula")).to_contain_text("l = 6 ")
    assert query(page)["clicks"] == "0~0_39~1_3~0_30~1_7~0_25~1"


def test_a_double_click_or_a_turn_gives_no_label_and_chooses_no_point(page, address):
    for path, gap in (("propagation", 0), ("propagation", 450), ("", 0), ("", 450)):
        visit(page, f"{address}/{path}")
        place = position_of(page, 7)
        page.mouse.click(*place)
        page.wait_for_timeout(gap)
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)
        page.wait_for_timeout(400)
        settle(page)
        assert not query(page)
    visit(page, f"{address}/rls?data=rings")
    assert page.evaluate("document.querySelector('.plot').data[1].x.length") == 6  # the given labels' rings
    box = page.locator(".plot").first.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 40, y + 10, steps=8)
    page.mouse.up()
    page.wait_for_timeout(400)
    settle(page)
    assert "clicks" not in query(page)


def click_last_cell(page):
    expect(page.get_by_role("button", name="Load the best")).to_be_visible()
    settle(page)
    box = page.locator(".plot .nsewdrag").first.bounding_box()
    click_at(page, box["x"] + box["width"] * 0.85, box["y"] + box["height"] * 0.15)


def test_a_cell_of_a_sweep_spares_a_visitors_data_and_labels(page, address):
    sweep = "left=knn&middle=knn&right=knn&values=3&seeds=1&sweep=k&against="
    for against in ("noise", "labels"):
        send(page, address, table(every=3), settings=sweep + against)
        open_page(page, "Explore")
        click_last_cell(page)
        assert query(page)["k"] == "40"
        assert not {"noise", "per_class"} & set(query(page))


def test_explore_shows_its_cluster_count_uses_clicks_and_loads_the_best(page, address):
    send(page, address, table().drop(columns="label"), settings="values=3&seeds=1&graph=full")
    open_page(page, "Explore")
    shown = controls(page)
    assert (shown["learner"], shown["score"], shown["clusters"]) == ("Spectral clustering", "Label-free", "2")
    open_page(page, "Propagation")
    for name, rows in (("A", (0, 2)), ("B", (1, 3))):
        choose(page, "pen", f"labels it {name}")
        for row in rows:
            click_at(page, *position_of(page, row))
    open_page(page, "Explore")
    expect(page.get_by_text("By cross-validated accuracy")).to_be_visible()
    expect(page.locator(".legend")).to_contain_text("best setting")
    best = re.search(r"at λ = ([\d.]*\d)", page.get_by_test_id("stAlert").inner_text())[1]
    press(page, "Load the best")
    assert (controls(page)["lam"], query(page).get("graph", "l1")) == (best, "l1")


def test_a_drag_draws_a_stroke_of_one_class_that_has_no_accuracy(page, address):
    visit(page, f"{address}/data?data=moons&source=draw")
    choose(page, "brush", "C")
    box = page.locator(".nsewdrag").bounding_box()
    x, y = box["x"], box["y"] + box["height"] / 2
    click_at(page, x + 0.1 * box["width"], y)
    expect(page.locator(".subtitle")).to_have_text("12 points so far")
    page.mouse.move(x + 0.3 * box["width"], y)
    page.mouse.down()
    page.mouse.move(x + 0.7 * box["width"], y, steps=10)
    page.mouse.up()
    expect(page.locator(".subtitle")).to_have_text("120 points so far")
    assert page.locator(".legend span").all_inner_texts() == ["●C"]
    page.reload()
    settle(page)
    for title in ("Clustering", "Propagation"):
        open_page(page, title)
        assert "%" not in page.locator(".subtitle").first.inner_text()
    points = predictions(page)
    assert abs(points.x[12:].mean() - 5) < 0.2
    assert abs(points.y.mean() - 4) < 0.2
