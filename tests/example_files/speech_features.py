import soundfile

from support.speech_features import speech_like

soundfile.write("word.wav", speech_like(16000), 16000)
