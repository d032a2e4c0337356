"""Small folders of labelled recordings and shapes."""

import csv

import numpy as np
import soundfile

from voxform.experiments.synthetic_shapes import synthetic_shapes
from voxform.experiments.synthetic_words import synthetic_words


def write_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def word_folder(folder, names=("ai", "ou", "ia"), sample_rate=16000):
    """Three words by four speakers, under the given class names, with a labels.csv."""
    folder.mkdir()
    words, rows = synthetic_words(sample_rate), [("file", "word", "speaker")]
    name_of = dict(zip(("ai", "ou", "ia"), names, strict=True))
    for index, (word, speaker) in enumerate(zip(words.labels, words.groups, strict=True)):
        if word in name_of and int(speaker) < 4:
            soundfile.write(folder / f"{index}.wav", words.items[index].signal, sample_rate)
            rows.append((f"{index}.wav", name_of[word], speaker))
    write_rows(folder / "labels.csv", rows)
    return folder


def image_folder(folder):
    """Three letters by twelve writers, in one subfolder for each letter."""
    from PIL import Image, ImageDraw

    shapes = synthetic_shapes()
    for index in np.flatnonzero(np.isin(shapes.labels, ["E", "L", "V"])):
        image, outline = Image.new("L", (80, 80), 255), shapes.items[index]
        pixels = (outline - outline.mean(axis=0)) * [4, -4] + 40
        ImageDraw.Draw(image).polygon(pixels.ravel().tolist(), fill=0)
        (folder / shapes.labels[index]).mkdir(parents=True, exist_ok=True)
        image.save(folder / shapes.labels[index] / f"{index}.png")
    return folder
