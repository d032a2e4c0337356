import soundfile

from voxform.experiments.synthetic_speech import synthetic_speech

glide = synthetic_speech([[750, 1200, 2500, 3500], [300, 2200, 2900, 3600]])
soundfile.write("vowel.wav", glide.signal, 16000)
