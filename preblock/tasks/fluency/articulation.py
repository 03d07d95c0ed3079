"""How each phone is made, for ARPAbet and the common IPA symbols. The classes are ours."""

CLASSES = {
    "manner": {
        "stop": "P B T D K G CH JH p b t d k g ɡ ʔ tʃ dʒ",
        "fricative": "F V TH DH S Z SH ZH HH f v θ ð s z ʃ ʒ h x β ɣ",
        "nasal": "M N NG m n ŋ ɲ",
        "approximant": "L R W Y l ɫ ɹ r ɾ w j ʎ",
        "vowel": "IY IH EY EH AE AA AO OW UH UW AH ER AY AW OY i ɪ e ɛ æ a ɑ ɒ ɔ o ʊ u ʌ ə ɜ ɚ ɝ",
    },
    "place": {
        "labial": "P B M F V W p b m f v w β",
        "dental": "TH DH θ ð",
        "alveolar": "T D N S Z L R t d n s z l ɫ ɹ r ɾ",
        "palatal": "SH ZH CH JH Y ʃ ʒ tʃ dʒ j ɲ ʎ",
        "velar": "K G NG k g ɡ ŋ x ɣ",
        "glottal": "HH h ʔ",
        "front": "IY IH EY EH AE i ɪ e ɛ æ",
        "central": "AH ER AY AW a ʌ ə ɜ ɚ ɝ",
        "back": "AA AO OW UH UW OY ɑ ɒ ɔ o ʊ u",
    },
    "height": {
        "high": "IY IH UH UW i ɪ ʊ u",
        "mid": "EY EH AH ER AO OW OY e ɛ ʌ ə ɜ ɚ ɝ ɔ o",
        "low": "AE AA AY AW æ a ɑ ɒ",
    },
}
CONSONANT = "consonant"


def classes_by_phone(category: str) -> dict[str, str]:
    """`category` is manner, place, height or vowel. In the last two, consonants are one class."""
    manner = _by_phone("manner")
    if category == "vowel":
        return {phone: phone if kind == "vowel" else CONSONANT for phone, kind in manner.items()}
    return dict.fromkeys(manner, CONSONANT) | _by_phone(category)


def _by_phone(category: str) -> dict[str, str]:
    return {phone: name for name, phones in CLASSES[category].items() for phone in phones.split()}
