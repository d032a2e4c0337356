from support.corpora import write_corpus

write_corpus("corpus", 3)
