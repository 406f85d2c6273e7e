"""Small files of each kind that people bring, each with three plain groups."""

import io
import zipfile

import numpy as np
import pandas as pd
from PIL import Image, ImageDraw
from scipy import io as matrices
from scipy import sparse

GROUPS = np.arange(90) % 3
NAMES = np.array(["north", "east", "south"])[GROUPS]
TOPICS = [
    "engine wheel brake road fuel tyre gear driver",
    "flour oven butter sugar bake dough yeast recipe",
    "planet orbit star comet moon telescope galaxy light",
]


def survey():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"id": [f"r{i}" for i in range(90)], "age": rng.normal(30 + 15 * GROUPS, 2).round()})
    table["income"] = rng.lognormal(10 + GROUPS, 0.2).round()
    table["travel"] = np.array(["bus", "car", "foot"])[GROUPS]
    table["pet"] = rng.choice(["yes", "no"], 90)
    table.loc[4, "age"] = None
    return table.assign(label=NAMES).to_csv(index=False).encode()


def texts():
    rng = np.random.default_rng(0)
    words = [" ".join(rng.choice(TOPICS[group].split(), 9)) for group in GROUPS]
    return pd.DataFrame({"text": words, "label": NAMES}).to_csv(index=False).encode()


def counts():
    rng, file = np.random.default_rng(0), io.BytesIO()
    X = rng.poisson(0.005 + 0.4 * (np.arange(900) // 40 == GROUPS[:, None]))
    matrices.savemat(file, {"X": sparse.csc_matrix(X * 1.0), "y": GROUPS})
    return file.getvalue()


def pictures():
    rng, file = np.random.default_rng(0), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for i, group in enumerate(GROUPS):
            picture, (x, y) = Image.new("RGB", (48, 40), "white"), rng.integers(4, 12, 2)
            ImageDraw.Draw(picture).ellipse([x, y, x + 28, y + 24], ["red", "green", "blue"][group])
            with archive.open(f"{NAMES[i]}/{i}.png", "w") as member:
                picture.save(member, "PNG")
    return file.getvalue()


def edges():
    rng = np.random.default_rng(0)
    joined = np.triu(rng.random((90, 90)) < np.where(GROUPS[:, None] == GROUPS, 0.3, 0.004), 1)
    return ("source,target\n" + "".join(f"n{i},n{j}\n" for i, j in np.argwhere(joined))).encode()


def node_labels():
    return pd.DataFrame({"id": [f"n{i}" for i in range(90)], "label": NAMES}).to_csv(index=False).encode()


TABLES = {"survey.csv": survey, "texts.csv": texts, "counts.mat": counts, "pictures.zip": pictures}
