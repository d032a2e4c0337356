from support.corpora import write_clip, write_textgrid

write_clip("talk.wav")
write_textgrid("talk.TextGrid", [(0.05, 0.2, "a"), (0.2, 0.35, "ɐ")])
