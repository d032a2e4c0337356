import pytest

from voxform.io import labelled_folder
from voxform.io.labelled_folder import list_examples

CLEAN = [("a/1.wav", "01", "ann"), ("a/2.wav", "NA", "bo")]


def listed(folder, text, label=None, group=None, name="labels.csv"):
    (folder / name).write_bytes(text.encode())
    return [entry[:3] for entry in list_examples(folder, {".wav"}, label, group).entries]


@pytest.mark.parametrize(
    "text",
    [
        "file,digit,speaker\na/1.wav,01,ann\na/2.wav,NA,bo\n",
        "\ufeffMine;;\r\n\r\nSpeaker;FILE;Digit\r\nann;a\\1.wav;01\r\n;;\r\nbo;./a/2.wav; NA\r\n",
        "path\tlabel\tword\tgroup\tspeaker\na/1.wav\t01\tx\tann\ty\na/2.wav\tNA\tx\tbo\ty",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    assert listed(tmp_path, text, name="Labels.CSV") == CLEAN


def test_named_columns_win(tmp_path):
    text = "file,digit,speaker,sex\n1.wav,1,ann,f\n"
    assert listed(tmp_path, text, "SEX") == [("1.wav", "f", "ann")]
    assert listed(tmp_path, text, "speaker") == [("1.wav", "ann", "")]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("file,digit\n", {}, "no rows"),
        pytest.param("file,digit\n1.wav," + "x" * 1001, {}, "1000 characters", id="long"),
        ("name,digit\n1.wav,1\n", {}, "no column 'file'"),
        ("file,colour\n1.wav,red\n", {}, "--label one of 'file', 'colour'"),
        ("file,word,vowel\n1.wav,had,ae\n", {}, "any of 'word', 'vowel' could be the label"),
        ("file,digit\n1.wav,1\n", {"group": "who"}, "no column 'who'"),
        ("file,digit\n1.wav,1\n", {"group": "digit"}, "both the class and the group"),
        ("file,digit\n1.wav,1\n2.wav,\n", {}, "line 3: column 'digit' is empty"),
        ("file,digit\n1.wav,1\n./1.wav,2\n", {}, "line 3: '1.wav' is listed again"),
    ],
)
def test_unclear_tables(tmp_path, text, options, message):
    with pytest.raises(ValueError, match=message):
        listed(tmp_path, text, **options)


def test_subfolders_give_classes_and_theirs_give_groups(tmp_path):
    for name in ("no/bo/1.WAV", "yes/ann/1.wav", "yes/ann/._1.wav", "yes/notes.txt", ".git/1.wav"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    entries = list_examples(tmp_path, {".wav"}, None, None).entries
    assert [entry[:3] for entry in entries] == [
        ("no/bo/1.WAV", "no", "bo"),
        ("yes/ann/1.wav", "yes", "ann"),
    ]
    with pytest.raises(ValueError, match=r"no labels\.csv"):
        list_examples(tmp_path, {".wav"}, "digit", None)
    with pytest.raises(ValueError, match="a subfolder for each class"):
        list_examples(tmp_path, {".png"}, None, None)


def test_too_many_examples(tmp_path):
    rows = "".join(f"{i}.wav,1\n" for i in range(labelled_folder.MAX_EXAMPLES + 1))
    with pytest.raises(ValueError, match="limit of 20,000"):
        listed(tmp_path, "file,digit\n" + rows)


def test_both_spellings_of_an_accent_are_one_class(tmp_path):
    rows = listed(tmp_path, "file,label,group\n1.wav,\u00e9,e\u0301\n2.wav,e\u0301,\u00e9\n")
    assert rows == [("1.wav", "\u00e9", "\u00e9"), ("2.wav", "\u00e9", "\u00e9")]
