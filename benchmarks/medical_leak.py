"""How many labelled identifiers a medical pack stores, anywhere under .context.

KEY has a JSON line for each identifier, with `file`, `text` and `kind`. One is stored if its words stand in a
row in any file or file name, whatever their case, accents and punctuation. Beside that, a name or place is
stored in part if one of its longer words is, unless the letters also use that word in lower case.
"""

import argparse
import json
import re
import sys
from collections import Counter
from pathlib import Path

from _measure import ROOT

sys.path.insert(0, str(ROOT / "scripts"))

from loccit._audit.wilson import wilson
from loccit._evidence.language import fold, language_of

HASH = re.compile(r"[0-9a-f]{10,}")
ESCAPE = re.compile(r"\\u([0-9a-f]{4})")
CAPITALISED = re.compile(r"\b[A-ZÀ-Þ][^\W\d_]{3,}")


def plain(text):
    return " " + " ".join(re.findall(r"[^\W_]+", fold(text))) + " "


def stored_text(context):
    """Hashes are left out, since one may hold any short run of digits. A long number is no hash."""
    texts = [path.relative_to(context).as_posix() for path in context.rglob("*")]
    texts += [path.read_bytes().decode("utf-8", "replace") for path in context.rglob("*") if path.is_file()]
    text = ESCAPE.sub(lambda match: chr(int(match[1], 16)), "\n".join(texts)).replace("\\n", " ")
    return plain(HASH.sub(lambda match: match[0] if match[0].isdigit() else " ", text))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="letters that have a medical pack")
    parser.add_argument("key", type=Path)
    options = parser.parse_args()
    stored = stored_text(options.folder / ".context")
    letters = {path.name: path.read_text(encoding="utf-8") for path in options.folder.glob("*.txt")}
    ordinary = {word for text in letters.values() for word in re.findall(r"\w+", text) if word.islower()}
    entries = [json.loads(line) for line in options.key.read_text(encoding="utf-8").splitlines() if line]
    totals, whole, partly = Counter(), Counter(), Counter()
    for entry in entries:
        language = language_of(fold(letters[Path(entry["file"]).name])) or "other"
        words = [word for word in CAPITALISED.findall(entry["text"]) if word.lower() not in ordinary]
        parts = [word for word in words if plain(word) in stored]
        is_stored = plain(entry["text"]) in stored
        totals.update((language, "all"))
        if is_stored or parts:
            (whole if is_stored else partly).update((language, "all"))
            print(f"{entry['file']}, {entry['kind']}: {entry['text']}" + ("" if is_stored else f" {parts}"))
    for language, total in sorted(totals.items()):
        share = wilson(whole[language], total)
        print(f"{language}: stored {whole[language]}, {share}; in part {partly[language]}")


if __name__ == "__main__":
    main()
