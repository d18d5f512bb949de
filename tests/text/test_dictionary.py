import subprocess
import sys


def test_words_are_inflected_without_importing_spacy_and_the_host_can_still_use_lemminflect():
    program = """
import sys
from fairseq_egd.text.dictionary import inflected, lemmas
print(inflected("write", "VBN"), inflected("zorble", "VBZ"), lemmas("geese")["NOUN"])
print({"spacy", "lemminflect"} & set(sys.modules))
sys.modules["spacy"] = type("spacy", (), {"__version__": "0.0"})  # which would take seconds
import lemminflect
print(*lemminflect.getInflection("go", "VBD"))
"""
    printed = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert printed.stdout.splitlines() == ["written zorbles goose", "set()", "went"]
