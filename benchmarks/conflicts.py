"""Plant conflicts in copies of real contracts and invoices, and count those found without a model.

The plants come from a seeded generator that knows nothing of the rules. Each is paired with a control in the
same wording whose values agree, and which must not be reported.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

from loccit._audit.wilson import wilson
from loccit._sources.read import read_document

AMOUNT_WORDINGS = [
    "Invoice {key} is for {a}.",
    "The Customer shall pay {a} under invoice no. {key}.",
    "We refer to invoice #{key}. The amount of {a} is now overdue.",
    "A payment of {a} settled invoice {key} in full.",
    "Invoice {key} ({a}) was approved by the finance team.",
    "According to our books, invoice number {key} comes to {a}.",
    "Please remit {a} for invoice {key} without delay.",
    "The total billed on Invoice {key} was {a}, as the parties acknowledge.",
    "| Invoice | Amount | Status |\n|---|---|---|\n| {key} | {a} | open |",
    "- Invoice {key}: {a}",
    "Supplier has issued invoice {key} in the amount of {a} for the services.",
    "Die Rechnung Nr. {key} über {a} ist noch offen.",
]
EVENT_WORDINGS = [
    "The {event} will take place on {d}.",
    "The {event} is scheduled for {d}.",
    "The parties agree that the {event} shall be held on {d}.",
    "{Event} date: {d}",
    "On {d}, the {event} will be held at the Company's offices.",
    "As discussed, the {event} is set for {d}, and all staff should attend.",
    "The date of the {event} is {d}.",
    "Please note that the {event} has been fixed for {d}.",
    "We look forward to the {event} on {d}.",
    "The {event} shall occur on {d} unless the parties agree otherwise.",
]
DURATION_WORDINGS = [
    "The {thing} shall last {n}, from {start} to {end}.",
    "The {thing} begins on {start} and continues for {n}, ending on {end}.",
    "The {thing} runs for {n}. It starts on {start} and expires on {end}.",
    "For a period of {n} commencing {start} and terminating {end}, the {thing} applies.",
    "{Thing}\nStart date: {start}\nEnd date: {end}\nDuration: {n}",
    "The {thing} covers {start} through {end} ({n}).",
    "Between {start} and {end}, that is for {n}, the {thing} is in force.",
    "The {thing} will expire on {end}, {n} after it takes effect on {start}.",
    "| Phase | Start | End | Length |\n|---|---|---|---|\n| {Thing} | {start} | {end} | {n} |",
    "The {thing} has a term of {n}, effective {start} and valid until {end}.",
]
TOTAL_WORDINGS = [
    "The total fee is {t}, consisting of {a} for design, {b} for hosting and {c} for training.",
    "Customer shall pay {a} for design, {b} for hosting and {c} for training, for a total of {t}.",
    "Design: {a}\nHosting: {b}\nTraining: {c}\nTotal: {t}",
    "| Item | Cost |\n|---|---|\n| Design | {a} |\n| Hosting | {b} |\n| Training | {c} |\n"
    "| **Total** | **{t}** |",
    "The price of {t} is made up as follows:\n(a) design, {a};\n(b) hosting, {b}; and\n(c) training, {c}.",
    "Design costs {a}. Hosting costs {b}. Training costs {c}. Altogether the charges come to {t}.",
    "Design        {a}\nHosting       {b}\nTraining      {c}\n------------------------\nGrand total   {t}",
    "The charges are {a} (design), {b} (hosting) and {c} (training), totalling {t}.",
    "- Design {a}\n- Hosting {b}\n- Training {c}\n\nAmount due: {t}",
    "The budget is {t}: {a} goes to design, {b} to hosting and {c} to training.",
]
PLACES = [
    "Alder",
    "Birch",
    "Cedar",
    "Dune",
    "Ember",
    "Fjord",
    "Glen",
    "Heath",
    "Isle",
    "Juniper",
    "Kestrel",
    "Larch",
]
EVENTS = [
    "kickoff",
    "audit",
    "inspection",
    "launch",
    "handover",
    "workshop",
    "hearing",
    "migration",
    "rehearsal",
]
THINGS = ["pilot", "exclusivity period", "support plan", "secondment", "trial licence", "campaign"]
NUMBER_WORDS = {3: "three", 6: "six", 12: "twelve", 18: "eighteen", 24: "twenty-four", 36: "thirty-six"}


class Planter:
    """Each method returns one or two passages. They contradict each other only if `wrong`."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.events = self.random.sample([f"{place} {event}" for place in PLACES for event in EVENTS], 100)

    def money(self, amount):
        return self.random.choice(["${:,}", "${:,}.00", "USD {:,}", "{:,} dollars", "US${:,}"]).format(amount)

    def day(self, day):
        spellings = [
            "{0:%B} {0.day}, {0.year}",
            "{0.day} {0:%B} {0.year}",
            "{0:%Y-%m-%d}",
            "{0:%b}. {0.day}, {0.year}",
        ]
        return self.random.choice(spellings).format(day)

    def some_day(self):
        return date(self.random.randint(2019, 2027), self.random.randint(1, 12), self.random.randint(1, 28))

    def off(self, amount, wrong):
        return amount + wrong * self.random.choice([-450, -90, 9, 100, 270, 1_000, 9 * amount])

    def keyed_amount(self, wrong):
        number = self.random.randint(10_000, 99_999)
        key = self.random.choice(["INV-{}", "{}", "2024/{}", "A{}"]).format(number)
        amount = self.random.randint(60, 9_000) * 10
        wordings = self.random.sample(AMOUNT_WORDINGS, 2)
        return [
            w.format(key=key, a=self.money(a))
            for w, a in zip(wordings, (amount, self.off(amount, wrong)), strict=True)
        ]

    def event_date(self, wrong):
        event, day = self.events.pop(), self.some_day()
        days = day, day + timedelta(wrong * self.random.choice([1, 7, -14, 31, 365]))
        wordings = self.random.sample(EVENT_WORDINGS, 2)
        return [
            w.format(event=event, Event=event, d=self.day(d)) for w, d in zip(wordings, days, strict=True)
        ]

    def duration(self, wrong):
        months, start = self.random.choice(list(NUMBER_WORDS)), self.some_day()
        year, month = divmod(
            start.year * 12 + start.month - 1 + months + wrong * self.random.choice([-2, 1, 6, 12]), 12
        )
        end = date(year, month + 1, start.day) - timedelta(self.random.randint(0, 1))
        spellings = [
            f"{months} months",
            f"{NUMBER_WORDS[months]} ({months}) months",
            f"{NUMBER_WORDS[months]} months",
        ]
        spellings += [f"{months // 12} years"] * (months in (24, 36))
        thing = f"{self.events.pop()} {self.random.choice(THINGS)}"
        fields = {"n": self.random.choice(spellings), "start": self.day(start), "end": self.day(end)}
        return [self.random.choice(DURATION_WORDINGS).format(thing=thing, Thing=thing, **fields)]

    def total(self, wrong):
        items = [self.random.randint(50, 4_000) * 10 for _ in range(3)]
        amounts = map(self.money, [*items, self.off(sum(items), wrong)])
        return [self.random.choice(TOTAL_WORDINGS).format(**dict(zip("abct", amounts, strict=True)))]


def plant_in_contract(planter, source, folder, wrong):
    """One plant of each kind. A second passage goes elsewhere in the contract, or into a memo."""
    paragraphs = re.split(r"(?<=\n\n)", read_document(source).text + "\n\n")
    plants, memo = [], []
    for kind in ("keyed_amount", "event_date", "duration", "total"):
        passages = getattr(planter, kind)(wrong)
        homes = [source.name, planter.random.choice([source.name, f"memo-{source.name}"])]
        for passage, home in zip(passages, homes, strict=False):
            target = paragraphs if home == source.name else memo
            target.insert(planter.random.randint(min(3, len(target)), len(target)), f"{passage}\n\n")
        plants.append((kind, list(zip(homes, passages, strict=False))))
    (folder / source.name).write_text("".join(paragraphs), encoding="utf-8")
    if memo:
        (folder / f"memo-{source.name}").write_text("Memo\n\n" + "".join(memo), encoding="utf-8")
    return plants


def plant_in_invoice(planter, source, expected, folder, wrong):
    """The invoice as text with one line item changed, and notes on its amount, date and terms."""
    name, lines = f"{source.stem}.txt", read_document(source).text.split("\n")
    priced = [
        n for n, line in enumerate(lines) if line.count("\t") > 3 and re.search(r"%.*[1-9]\d,\d\d$", line)
    ]
    row = planter.random.choice(priced[:4])
    lines[row] = re.sub(
        r"\d(?=\d,\d\d$)", lambda digit: str(int(digit[0]) % 9 + 1) if wrong else digit[0], lines[row]
    )
    (folder / name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    key, issued = expected["invoice_number"], date.fromisoformat(expected["date"][:10])
    amount = f"EUR {float(expected['amount']) + wrong * planter.random.choice([0.9, 10, 180]):,.2f}"
    day = planter.day(issued + timedelta(wrong * planter.random.choice([1, 10, -30])))
    dated = [
        "Invoice {key} is dated {d}.",
        "Invoice {key} was issued on {d}.",
        "We hold invoice {key} of {d}.",
    ]
    notes = {
        "keyed_amount": planter.random.choice(AMOUNT_WORDINGS).format(key=key, a=amount),
        "event_date": planter.random.choice(dated).format(key=key, d=day),
    }
    for kind, note in notes.items():
        (folder / f"{kind}-{name}").write_text(note + "\n", encoding="utf-8")
    return [
        ("total", [(name, lines[row])]),
        *((kind, [(f"{kind}-{name}", note)]) for kind, note in notes.items()),
    ]


def conflicts_in(folder):
    command = [sys.executable, "-m", "loccit", "build", str(folder), "--yes", "--no-anchors"]
    subprocess.run(command, check=True, capture_output=True)
    return json.loads((folder / ".context" / "findings.json").read_bytes())["conflicts"]["items"]


def is_reported(kind, passages, conflicts, folder):
    """Whether one conflict of this kind cites every passage of the plant."""

    def cites(conflict, name, passage):
        start = read_document(folder / name).text.index(passage)
        sides = [side for side in conflict["sides"] if side["source"] == name]
        return any(side["start"] < start + len(passage) and start < side["end"] for side in sides)

    return any(c["rule"] == kind and all(cites(c, *passage) for passage in passages) for c in conflicts)


def planted_round(data, seed, wrong):
    planter, plants = Planter(seed), []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for source in sorted((data / "contracts").iterdir()):
            plants += plant_in_contract(planter, source, folder, wrong)
        for source in sorted((data / "documents" / "invoices").iterdir()):
            (expected,) = json.loads((data / "expected" / "invoices" / f"{source.stem}.json").read_bytes())
            plants += plant_in_invoice(planter, source, expected, folder, wrong)
        conflicts = conflicts_in(folder)
        return [(kind, is_reported(kind, passages, conflicts, folder), passages) for kind, passages in plants]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds contracts/, documents/ and expected/")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--verbose", action="store_true", help="print each miss and each false candidate")
    options = parser.parse_args()
    for wrong, title in ((True, "Planted conflicts shown"), (False, "Controls wrongly shown")):
        seeds = range(options.seed, options.seed + options.rounds)
        results = [result for seed in seeds for result in planted_round(options.data, seed, wrong)]
        planted, shown = (
            Counter(kind for kind, *_ in results),
            Counter(kind for kind, hit, _ in results if hit),
        )
        print(f"{title}: {wilson(shown.total(), planted.total())}")
        print("  " + ", ".join(f"{kind} {shown[kind]}/{count}" for kind, count in planted.items()))
        for kind, hit, passages in results if options.verbose else ():
            if hit != wrong:
                print(f"  {kind}: {[(name[:5], passage) for name, passage in passages]}")
    for name in ("contracts", "contract-pdfs", "documents/invoices"):
        with tempfile.TemporaryDirectory() as scratch:
            folder = shutil.copytree(
                options.data / name, Path(scratch) / "copy", copy_function=shutil.copyfile
            )
            folder.chmod(0o755)
            count, conflicts = len(list(folder.iterdir())), conflicts_in(folder)
        print(f"Untouched {name}: {len(conflicts)} candidates in {count} documents")
        for conflict in conflicts if options.verbose else ():
            print(
                f"  {conflict['subject']}: {conflict['explanation']}",
                *(s["quote"][:300] for s in conflict["sides"]),
                sep="\n    ",
            )


if __name__ == "__main__":
    main()
