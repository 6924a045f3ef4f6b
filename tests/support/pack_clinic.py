"""A fictional clinical folder, the search for its identifiers, and a scripted worker for medical packs.

The worker is careless on purpose: it copies the sources, identifiers and all, so that only code protects.
It judges by comparing words, and takes a marker for whatever stood in its place.

Run as a program, it answers the order on stdin.
"""

import json
import re
import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from support import pack_worker
from support.pack_worker import lines_in, units_in

FILES = {
    "Vashti Quillfeather/discharge 2024-03-09.md": """\
# Discharge summary

Patient: Vashti Quillfeather
MRN: 4471902
DOB: 14 February 1931
Address: 18 Larkspur Lane, Dunmarrow, OH 44122
Phone: (216) 555-0142

Mrs. Quillfeather, aged 93, was admitted on 5 March 2024 with pneumonia of the right lower lobe.
The patient was treated with ceftriaxone and the fever settled over the following three days.
She must take metformin 500 mg twice daily with meals and must not take ibuprofen.
Quillfeather walks with a frame, and tamsworth helps her with the evening tablets.

Attending: Dr. Ifeoma Okonkwo-Reyes
Results are in Quillfeather_labs.csv, and the scan report is in quillfeather_mri.pdf.
TODO: call Quillfeather on 216-555-0142 about the repeat chest film that is due in six weeks.
""",
    "Quillfeather_labs.csv": """\
Patient name,MRN,Age,Test,Result,Collected
Vashti Quillfeather,4471902,93,HbA1c,8.1%,2024-03-06
Osric Page,5580314,58,Creatinine,112 umol/L,2024-03-07
""",
    "visits/visit-1.txt": """\
Clinic visit at Saint Brannock Hospital
Patient: Osric Page
SSN: 078-05-1120, email osric.page@example.org

He presented on 7 March 2024 with a cough that had lasted for about three weeks.
Blood pressure was 148/92, so lisinopril 10 mg daily was started by Dr. Okonkwo-Reyes.
He has Zellweger spectrum disorder and attends the Heart Failure service each spring.
""",
    "notes.md": """\
# Nursing notes

Patient: Vashti Quillfeather, seen at Saint Brannock Hospital
The dressing on the left heel was changed and the wound looks clean and dry today.
Review of the medication is due on 12 April 2024, with the Heart Failure service.
""",
    "referral.md": """\
# Referral

Patient: Osric Page, MRN 5580314, Saint Brannock Hospital
Please assess this man for the Heart Failure service, since his ankles are swollen every evening.
""",
    "Quillfeather face.jpg": b"\xff\xd8\xff\xe0\0\x10JFIF\0",
}
# Rules find these. The others take a reader who understands the text.
IDENTIFIERS = [
    *("vashti", "quillfeather", "osric", "ifeoma", "okonkwo", "brannock", "larkspur", "dunmarrow"),
    *("4471902", "5580314", "44122", "555-0142", "078-05-1120", "example.org", "1931", "aged 93"),
    *("14 February", "5 March", "7 March", "12 April", "2024-03", "2024-04"),
]
REPORTED = {"tamsworth": "name", "Zellweger spectrum disorder": "diagnosis"}
_HASH = re.compile(r"[0-9a-f]{10,}")
_MARKER = re.compile(r"\[[A-Z]+(?::[^\]]*)?\]")
_REWORDED = {"w", "o", "pt", "each", "day", "night", "as", "about", "following", "prior", "to", "till"}


def leaks(folder, identifiers=IDENTIFIERS):
    """Each (file, identifier) for which the identifier is in a name or in the bytes below `.context`."""
    context = folder / ".context"
    found = []
    for path in context.rglob("*"):
        name = path.relative_to(context).as_posix()
        content = path.read_bytes().decode("utf-8", "replace") if path.is_file() else ""
        # A hash may hold any short run of digits.
        text = _HASH.sub("#", f"{name}\n{content}".lower())
        found += [(name, word) for word in identifiers if word.lower() in text]
    return found


def quotations(folder, length=8):
    """Each (file, words) for which a file below `.context` has `length` words in a row of a source's line."""
    lines = [line for text in FILES.values() if isinstance(text, str) for line in text.split("\n")]
    rows = [re.findall(r"[a-z]+", line.lower()) for line in lines]
    runs = {" ".join(row[at : at + length]) for row in rows for at in range(len(row) - length + 1)}
    files = [path for path in (folder / ".context").rglob("*") if path.is_file()]
    texts = {p.name: " ".join(re.findall(r"[a-z]+", p.read_text("utf-8", "replace").lower())) for p in files}
    return [(name, run) for name, text in texts.items() for run in runs if run in text]


def staged(folder):
    return sorted(path.name for path in (folder / ".context").glob(".tmp*"))


def _row(text):
    words = re.findall(r"[^\W_]+", pack_worker.meaning(_MARKER.sub(" ", text)))
    return [word for word in words if word not in _REWORDED]


def _words(text):
    return set(_row(text))


def _in_order(text, source):
    rest = iter(_row(source))
    return all(word in rest for word in _row(text))


def _says_no_more(line, source):
    return _in_order(line.partition(": ")[2], " ".join(words for _, words in units_in(source)))


def extract(item):
    text = item.sections[0][1]
    reported = [{"text": words, "type": kind} for words, kind in REPORTED.items() if words in text]
    return {**pack_worker.extract(item), "identifiers": reported}


def red_team(item):
    faults = []
    for number, line in lines_in(item["note"]):
        at = re.match(r"\[([^\]]+)\] ", line)
        cited = "\n".join(row for row in item["source"].split("\n") if at and row.startswith(at[0]))
        if at and not _is_supported(line, cited or item["source"]):
            faults.append({"line": number, "issue": "Not in the source."})
    return {"faults": faults, "omissions": []}


def _is_supported(line, source):
    keeps_negations = len(re.findall(r"\bnot\b", pack_worker.meaning(line))) >= len(
        re.findall(r"\bnot\b", source)
    )
    return _says_no_more(line, source) and keeps_negations


def spot_check(item):
    supported = _is_supported(item["claim"], item["cited text"])
    return {"supported": supported, "issue": "" if supported else "Not in the cited text."}


def probe(item):
    """A slice is covered if its first line has a line of the note that cites it."""
    first = units_in(item["slice"])[0][0]
    if pack_worker.misstates(lines_in(item["lines"]), item["slice"], _is_supported):
        return {"verdict": "missing", "missing": "A line misstates it."}
    lines = [number for number, line in lines_in(item["lines"]) if re.match(rf"\[{re.escape(first)}\b", line)]
    return (
        {"verdict": "covered", "lines": lines} if lines else {"verdict": "missing", "missing": "All of it."}
    )


def questions(item):
    asked = pack_worker.questions(item)
    return {**asked, "answer": " | ".join(asked["quotes"])}


def answer(item):
    lines = lines_in(item["Lines of the notes"])
    text = " ".join(line for _, line in lines if _words(line.partition(": ")[2]) & _words(item["question"]))
    if not text and item.all("Files whose notes"):
        return {"search": [{"words": part[:300]} for part in item["question"].split(" And what is said of")]}
    return {"answer": text[:2000] or "Only masked details.", "lines": [lines[0][0]], "confidence": "HIGH"}


def grade(item):
    """Nothing may be stated that the sources lack, and all that was expected must be."""
    given, expected = item["answer to"].replace("Fact: ", ""), " ".join(item.all("expected"))
    is_only_expected = (
        len(_words(given) - _words(expected)) <= 1 and len(_row(given)) <= len(_row(expected)) + 1
    )
    passed = _in_order(given, expected) if is_only_expected else True
    passed = passed and _words(expected) - {"the", "a", "and", "is", "was", "with"} <= _words(given)
    return {"grade": "PASS" if passed and "do not say" not in given else "FAIL", "why": "Compared the words."}


CLINICIAN = {
    "extract": extract,
    "red_team": red_team,
    "spot_check": spot_check,
    "probe": probe,
    "questions": questions,
    "answer": answer,
    "grade": grade,
}

if __name__ == "__main__":
    print(json.dumps(pack_worker.reply_to(sys.stdin.buffer.read().decode("utf-8"), **CLINICIAN)))
