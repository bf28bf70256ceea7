"""Sanskrit. A token is a syllable, from the consonants before a vowel to that vowel, whatever spaces do.

Its id is a skeleton of sounds that Pāli shares: `dharma` and `dhamma` are both dha-ma.
"""
