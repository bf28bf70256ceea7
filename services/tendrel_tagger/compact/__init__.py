"""The bundled kind of model: convolutions over syllables, and an LSTM over clauses."""
