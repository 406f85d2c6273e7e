import io
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image

from l1core.data import limits
from l1core.data.export import class_names
from l1core.data.reader import read_dataset, read_table

PIXELS = np.random.default_rng(0).integers(0, 256, (5, 6, 8), dtype=np.uint8)
NAMES = ["cat/1.png", "cat/2.PNG", "dog/1.png", "dog/old/2.png", "loose.png"]


def encoded(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


GREY = {name: encoded(Image.fromarray(pixels)) for name, pixels in zip(NAMES, PIXELS, strict=True)}


@pytest.mark.parametrize("packing", [None, "zip", "gztar"])
def test_sub_folders_are_classes_and_loose_files_are_unlabelled(tmp_path, packing):
    clutter = {".DS_Store": b"x", "__MACOSX/cat/._1.png": b"x", "README.txt": b"x", "dog/cut.png": b"\x89PNG"}
    for name, content in (GREY | clutter).items():
        (path := tmp_path / "pets" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    source = (
        shutil.make_archive(tmp_path / "pets", packing, tmp_path, "pets") if packing else tmp_path / "pets"
    )
    data = read_dataset(source)
    assert np.array_equal(data.X.reshape(-1, *data.image_shape), PIXELS)
    assert data.ids.tolist() == NAMES
    assert class_names(data.classes, data.y).tolist() == ["cat", "cat", "dog", "dog", ""]
    assert "cut.png" in " ".join(data.notes)
    sample = data.sample(3)
    assert np.array_equal([np.ravel(Image.open(io.BytesIO(raw))) for raw in sample.thumbnails], sample.X)


def test_photographs_keep_colour_and_shape():
    turned = Image.Exif()
    turned[0x0112] = 6
    files = {
        "train/red/a.jpg": encoded(Image.new("RGB", (200, 400), "red"), "JPEG", exif=turned),
        "test/red/b.png": encoded(Image.new("RGBA", (800, 400), (0, 0, 0, 0))),
        "train/grey/c.png": encoded(Image.fromarray(np.full((100, 200), 257 * 40, dtype=np.uint16))),
    }
    data = read_dataset(zipped(files), "a.zip")
    assert (data.classes, data.image_shape) == (("grey", "red"), (23, 3 * 45))
    colours = data.X.reshape(3, 23, 3, 45).mean(axis=(1, 3))
    assert colours == pytest.approx(np.array([[255, 255, 255], [40, 40, 40], [255, 0, 0]]), abs=2)
    assert [Image.open(io.BytesIO(raw)).size for raw in data.thumbnails] == [(96, 48)] * 3


def test_metadata_names_images_by_file():
    files = {f"{i}.png": raw for i, raw in enumerate(GREY.values())}
    data = read_dataset(zipped(files), "a.zip", metadata=b"image,label\n3,b\n0,a\n4,a\n")
    assert data.y.tolist() == [0, -1, -1, 1, 0]


def test_an_archive_gives_its_largest_data_file():
    raw = zipped(
        {"Index": "x" * 99, "a.names": "y" * 99, "a.data": "1.5,2\n3,4\n5,7\n", "a.test": "8.5,9\n1,3\n"}
    )
    assert read_table(raw, "a.zip").parts == ("a.data", "a.test")
    assert read_dataset(raw, "a.zip").X.tolist() == [[1.5, 2], [3, 4], [5, 7]]
    assert read_dataset(raw, "a.zip", part="a.test").X.tolist() == [[8.5, 9], [1, 3]]


def test_an_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    with pytest.raises(ValueError, match=r"Unpacked.*limit"):
        read_dataset(zipped({"a/1.png": bytes(20_000), "a/2.png": b""}), "a.zip")
