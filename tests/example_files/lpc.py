import soundfile

from voxform.experiments.synthetic_speech import synthetic_speech

soundfile.write("word.wav", synthetic_speech([500, 1500, 2500, 3500, 4500]).signal, 16000)
