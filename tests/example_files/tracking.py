import soundfile

from voxform.experiments.synthetic_ar import jumping_ar

soundfile.write("speech.wav", jumping_ar(8000).signal / 500, 8000)
