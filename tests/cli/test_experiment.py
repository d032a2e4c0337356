import base64
import shutil
from html.parser import HTMLParser

import pandas as pd
import pytest

from support.labelled_folders import image_folder, word_folder
from voxform.cli import main

AWKWARD = ("<b>&amp;</b>", r"$\nosuch$", "=1+1")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.sources, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(("name", "n_figures"), [("bounds", 5), ("speech", 4)])
def test_report_is_self_contained_and_labels_stay_text(tmp_path, name, n_figures):
    words, out = word_folder(tmp_path / "words", AWKWARD), tmp_path / "out"
    assert main(["experiment", name, str(words), "--group", "speaker", "-o", str(out)]) == 0
    page = Page(out / f"{name}_report.html")
    pictures = [path.read_bytes() for path in sorted(out.glob("*.png"))]
    assert len(pictures) == n_figures
    assert page.sources == [
        f"data:image/png;base64,{base64.b64encode(p).decode()}" for p in pictures
    ]
    assert "b" not in page.tags
    if name == "bounds":
        assert all(label in page.text for label in AWKWARD)
        assert set(pd.read_csv(out / "bounds_table1.csv").label) == {*AWKWARD[:2], "'=1+1"}


@pytest.mark.filterwarnings("default:left out")
def test_a_bad_file_is_reported_and_the_rest_is_done(tmp_path, capsys):
    images, out = image_folder(tmp_path / "letters"), tmp_path / "out"
    (images / "E" / "bad.png").write_text("no image")
    command = ["experiment", "shapes", str(images), "-o", str(out)]
    assert main(command) == 1
    assert "E/bad.png" in capsys.readouterr().err
    assert pd.read_csv(out / "shapes_skipped.csv").example.tolist() == ["E/bad.png"]
    assert "no groups known" in Page(out / "shapes_report.html").text
    (images / "E" / "bad.png").unlink()
    assert main(command) == 0
    assert not (out / "shapes_skipped.csv").exists()
    assert main([*command[:-1], str(images / "results")]) == 1
    assert "pass for a class" in capsys.readouterr().err


def test_without_data_it_says_so(tmp_path, capsys):
    assert main(["experiment", "shapes", "-o", str(tmp_path)]) == 0
    assert "synthetic" in capsys.readouterr().err
    assert "synthetic" in Page(tmp_path / "shapes_report.html").text


def test_too_few_classes_write_nothing(tmp_path, capsys):
    images = image_folder(tmp_path / "letters")
    for letter in "EL":
        shutil.rmtree(images / letter)
    assert main(["experiment", "shapes", str(images), "-o", str(tmp_path / "out")]) == 1
    assert "number of classes" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()
