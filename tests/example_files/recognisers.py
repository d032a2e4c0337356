import shutil
from pathlib import Path

import soundfile

from support.labelled_folders import image_folder
from voxform.experiments.synthetic_speech import synthetic_speech
from voxform.experiments.synthetic_words import VOWELS

for word in ("ai", "ou"):
    Path("words", word).mkdir(parents=True)
    for pitch in (100, 140, 180):
        spoken = synthetic_speech([VOWELS[name] for name in word], pitch=pitch)
        soundfile.write(f"words/{word}/{pitch}.wav", spoken.signal, 16000)
shutil.copy("words/ai/140.wav", "unknown.wav")
shutil.copy(min(image_folder(Path("letters")).glob("E/*")), "unknown.png")
