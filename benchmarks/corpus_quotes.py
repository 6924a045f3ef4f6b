"""Time `check-quotes` on 100 quotations against 30 MB of sources, and count its wrong verdicts.

The sources are the data folder's prose, dealt out sentence by sentence in a new order for each book.
Every book thus has the same vocabulary and many of the same phrases, which is the hard case for a search.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

from _measure import LOCCIT, measure, median_cost


def letters(text):
    return re.sub(r"[\W_]", "", text.lower())


def write_corpus(root, data, megabytes, books, chance):
    """Returns (author, sentence) pairs. Each of those sentences is in that author's book alone."""
    files = [*data.glob("contracts/*"), *data.glob("retrieval/*/docs/*")]
    text = " ".join(" ".join(path.read_text("utf-8", "replace").split()) for path in sorted(files))
    sentences = list(dict.fromkeys(re.findall(r"(?<=\. )[A-Z][A-Za-z0-9 ,;'-]{70,300}[a-z]\.", text)))
    chance.shuffle(sentences)
    reserved, common = sentences[:300], sentences[300:]
    for folder in ("references", "sources/converted"):
        (root / folder).mkdir(parents=True)
    refs, quotable = {}, []
    for number in range(books):
        author = "Writer" + "".join(chr(97 + int(digit)) for digit in f"{number:03}")
        own = reserved[number::books]
        body, size = list(own), 0
        while size < megabytes * 1e6 / books:
            body.append(chance.choice(common))
            size += len(body[-1]) + 1
        chance.shuffle(body)
        paragraphs = [textwrap.fill(" ".join(body[at : at + 6]), 90) for at in range(0, len(body), 6)]
        (root / f"sources/converted/{author.lower()}.md").write_text("\n\n".join(paragraphs), "utf-8")
        (root / f"references/{author.lower()}-deep.md").write_text(
            "\n\n".join(common[number::books]), "utf-8"
        )
        refs[f"{number:03}"] = {"slug": author.lower(), "author": author, "title": f"Book of {author}"}
        quotable += [(author, sentence) for sentence in own]
    (root / "reference-index.json").write_text(json.dumps({"schema_version": 1, "refs": refs}))
    return quotable, letters(" ".join(sentences))


def falsify(sentence, everything, chance):
    """One small change, after which no source holds the sentence."""
    while True:
        words = sentence.split()
        at = chance.randrange(1, len(words) - 1)
        change = chance.choice(["negate", "drop", "swap", "digit", "replace"])
        if change == "digit":
            words = re.sub(r"\d", lambda digit: str((int(digit[0]) + 1) % 10), sentence, count=1).split()
        else:
            words[at : at + 2] = {
                "negate": ["not", *words[at : at + 2]],
                "drop": words[at + 1 : at + 2],
                "swap": words[at : at + 2][::-1],
                "replace": [chance.choice(words), words[at + 1]],
            }[change]
        if letters(" ".join(words)) not in everything:
            return " ".join(words)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--megabytes", type=int, default=30)
    parser.add_argument("--books", type=int, default=30)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    chance = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as scratch:
        root, draft = Path(scratch, "corpus"), Path(scratch, "draft.md")
        environment = {**os.environ, "LOCCIT_CACHE_DIR": f"{scratch}/cache"}
        quotable, everything = write_corpus(root, options.data, options.megabytes, options.books, chance)
        size = sum(path.stat().st_size for path in root.glob("sources/converted/*")) / 1e6
        baseline = median_cost([*LOCCIT, "--help"], 9, env=environment).cpu
        print(f"{size:.1f} MB in {options.books} books; `loccit --help` takes {baseline:.3f} s of CPU")
        wrong = 0
        for share in (50, 0, 100):
            picked = chance.sample(quotable, 100)
            quotes = [
                (a, falsify(s, everything, chance) if n < share else s) for n, (a, s) in enumerate(picked)
            ]
            draft.write_text("\n\n".join(f'{author} writes, "{quote}"' for author, quote in quotes), "utf-8")
            command = [*LOCCIT, "check-quotes", draft, "--root", root, "--json"]
            # Only the very first run finds the cache empty.
            cold = f"; cold {measure(command, env=environment, ok=(0, 1)).cpu:.2f} s" if share == 50 else ""
            warm = median_cost(command, 3, env=environment, ok=(0, 1)).cpu
            output = subprocess.run(command, env=environment, capture_output=True, check=False).stdout
            results = json.loads(output)["results"]
            if len(results) != 100:
                sys.exit(f"Only {len(results)} of 100 quotations were checked.")
            passed = sum(result["status"] == "ok" for result in results[:share])
            refused = sum(r["status"] != "ok" or "misattributed" in r for r in results[share:])
            print(
                f"{share:3} falsified: warm {warm:.2f} s = {warm / baseline:.1f} x help{cold}; "
                f"falsified passed {passed}, true refused {refused}"
            )
            wrong += passed + refused
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
