"""The digest: one screen for deciding what to do. Every bullet rests on claims."""

import re
from collections.abc import Iterator
from typing import cast

from loccit._audit.jobs import Job, JobStage, named_by_file, numbered, picked
from loccit._evidence.passages import VALUE
from loccit._evidence.values.relative_dates import shifted
from loccit._evidence.values.unstated import missing_values
from loccit._pack.folder.cross_index import Dangling
from loccit._pack.model import layout
from loccit._pack.model.findings import Conflicts, Digest, DigestList
from loccit._pack.model.notes import Claim, Note, basis_of, uncorrected_basis
from loccit._pack.stages.amounts import read_amounts
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.extractive.digest import PlainDigest, in_turn
from loccit._pack.stages.totals import Totals, checked_item, shown_value
from loccit._sources.document import Span
from loccit._store.files import Json
from loccit._store.markdown import one_line, shorten
from loccit._work.workflow import Accepted, ReplyRefusedError, Section

LISTS: dict[DigestList, str] = {
    "key_numbers": "Key numbers",
    "timeline": "Timeline",
    "actions": "Decision points / open actions",
    "risks": "Risks / red flags",
    "next_steps": "Next likely steps",
}
PLACEHOLDER = re.compile(
    r"\W*(?:n/?a|tbd|todo|none|none found|nothing|unknown|xxx|\\?<[^<>]*>|)\W*", re.IGNORECASE
)
# How many conflicts code puts at the head of the risks.
MOST_CONFLICTS = 4
_LINE_CHARACTERS = 20_000
_MOST_QUESTIONS = 20
_MOST_NAMED = 3
_LONGEST_FACT = 200
# Starts the ID of a line that is an open question, and no claim.
_QUESTION = "?"
_LINE_OVERHEAD = 10
_CONFLICTS_SHOWN = 20
# Of a refused bullet.
_LONGEST_SHOWN = 80
_DIGIT = re.compile(r"\d")


class DigestStage(JobStage):
    name = "digest"
    prompt = "deep-context/stages/digest.md"
    schema = "replies/pack-digest"

    def show(self, job: Json) -> list[Section]:
        return [
            Section("folder", job["facts"]),
            Section("lines of the notes", numbered([t for _, t in job["lines"]])),
        ]

    def check(self, job: Json, answer: Json) -> Accepted:
        ids, lines = [claim_id for claim_id, _ in job["lines"]], dict(job["lines"])
        digest: Json = {key: one_line(answer[key]) for key in ("summary", "tldr")}
        everything = "\n".join([job["facts"], *lines.values()])
        problems = [problem for key, text in digest.items() for problem in _problems(key, text, everything)]
        cited = picked(answer.get("tldr_lines", []), ids, "line")
        if cited:
            problems += _problems("tldr", digest["tldr"], "\n".join(lines[claim_id] for claim_id in cited))
        # No source bears out an open question, so what rests on one cannot be judged.
        digest["tldr_claims"] = [] if any(claim_id.startswith(_QUESTION) for claim_id in cited) else cited
        digest["why_few"] = {key: one_line(text) for key, text in answer.get("why_few", {}).items()}
        for key in LISTS:
            digest[key] = []
            for bullet in answer[key]:
                claims, text = picked(bullet["lines"], ids, "line"), one_line(bullet["text"])
                support = "\n".join(lines[claim_id] for claim_id in claims)
                problems += _problems(key, f"{bullet.get('date', '')} {text}".strip(), support)
                kept = {"text": text, "claims": [c for c in claims if not c.startswith(_QUESTION)]}
                if questioned := [c.split()[1] for c in claims if c.startswith(_QUESTION)]:
                    kept["notes"] = list(dict.fromkeys(questioned))
                if key == "timeline":
                    kept |= _dated(bullet, text, support, problems)
                digest[key].append(kept)
            is_short = len(digest[key]) + job["by_code"].get(key, 0) < 2
            if is_short and PLACEHOLDER.fullmatch(digest["why_few"].get(key, "")):
                problems.append(f"{key} has fewer than two bullets, so why_few.{key} must say why.")
        digest["proposed_totals"] = [
            self._proposal(job, total, problems) for total in answer.get("totals", []) if job["places"]
        ]
        if problems:
            raise ReplyRefusedError(*problems)
        digest["timeline"].sort(key=lambda bullet: bullet["date"])
        return Accepted(digest)

    def _proposal(self, job: Json, total: Json, problems: list[str]) -> Json:
        """A total's label and items. Whatever the sources do not bear out is added to `problems`."""
        ids, label, items = [claim_id for claim_id, _ in job["lines"]], one_line(total["label"]), []
        for item in total["items"]:
            [claim_id] = picked([item["line"]], ids, "line")
            items.append({"claim": claim_id, **{key: item[key] for key in sorted(item.keys() - {"line"})}})
            fault: object = "it states no amount"
            if claim_id in job["places"]:
                ref, loc, start, end = job["places"][claim_id]
                volume = self.shelf.get(ref)
                fault = checked_item(volume, volume.document.locate(loc) or Span(start, end), item)
            if isinstance(fault, str):
                problems.append(f"totals: line {item['line']}: {fault}. Mend it, or leave the total out.")
        support = "\n".join(
            line for claim_id, line in job["lines"] if claim_id in {i["claim"] for i in items}
        )
        problems += _problems("totals", label, support)
        return {"label": label, "items": items}


def _dated(bullet: Json, text: str, support: str, problems: list[str]) -> Json:
    """A model says which period runs from which date. Code counts, and shows its working."""
    if "plus" not in bullet:
        return {"date": bullet["date"]}
    count, unit = int(bullet["plus"]["count"]), bullet["plus"]["unit"]
    period = f"{abs(count)} {unit}{'' if abs(count) == 1 else 's'}"
    problems += _problems("timeline", period, support)
    day = shifted(bullet["date"], count, unit)
    if not day:
        problems.append(f"timeline: code counts only from a full date, and {bullet['date']} is none.")
    working = f"computed: {period} {'before' if count < 0 else 'after'} {bullet['date']}"
    return {"date": day or "", "text": f"{text} ({working})", "computed": True}


def _problems(key: str, text: str, support: str) -> list[str]:
    if PLACEHOLDER.fullmatch(text):
        return [f'{key}: "{text}" is a placeholder.']
    missing = [value for value in missing_values(text, support) if _DIGIT.search(value)]
    if not missing:
        return []
    return [f'{key}: "{shorten(text, _LONGEST_SHOWN)}" states {", ".join(missing)}, which its lines do not.']


def write_digest(
    build: BuildContext,
    notes: list[Note],
    conflicts: Conflicts,
    dangling: list[Dangling],
    note_files: dict[str, str] | None = None,
) -> Digest:
    """A model's digest stands until more than corrections change the notes. Totals are worked out anew."""
    digest: Json = build.previous.findings.get("digest", {})
    readings, stored = read_amounts(build)
    note_files = note_files or layout.note_files(note.path for note in notes)
    totals = Totals(build, notes, conflicts, note_files, readings)
    caveats = list(_caveats(build, notes, dangling))
    is_void = bool(build.desk and digest.get("check", {}).get("judge_failed"))
    if digest.get("basis") != uncorrected_basis(notes) or digest["origin"] != "model" or is_void:
        done = None
        if build.desk:
            [done] = build.ask(DigestStage, [_job(build, notes, conflicts, totals, caveats)])
        if done:
            from loccit._pack.stages.digest_check import checked_digest

            digest = checked_digest(build, notes, done.result)
        else:
            digest = PlainDigest(build, notes, conflicts, totals).written()
        origin = "model" if done else "extractive"
        digest = {"basis": basis_of(notes), "origin": origin, **digest}
        if not build.redactor.redacts:
            # The scrub would take it for the date of a visit.
            digest["today"] = build.today
    for proposal in digest.get("proposed_totals", []):
        totals.add_proposed(proposal)
    if digest["origin"] == "model" and (count := len(conflicts["items"])) > _CONFLICTS_SHOWN:
        text = f"The writer of this digest saw only {_CONFLICTS_SHOWN} of the {count} conflicts"
        caveats.append({"text": text, "claims": []})
    by_code = {"totals": totals.found, "withheld_totals": totals.withheld, "caveats": caveats}
    return cast("Digest", {**digest, **by_code, "readings": stored})


def _caveats(build: BuildContext, notes: list[Note], dangling: list[Dangling]) -> Iterator[Json]:
    """What the folder lacks or leaves open. Code lists these, so that no writer can drop them."""

    def bullet(text: str, places: list[tuple[str, str]]) -> Json:
        cited = [{"source": source, "loc": loc} for source, loc in places[:_MOST_NAMED]]
        return {"text": text, "claims": [], "places": cited}

    if targets := {entry.target: (entry.source, entry.loc) for entry in dangling}:
        named = ", ".join(list(targets)[:_MOST_NAMED])
        if len(targets) > _MOST_NAMED:
            named += f" and {len(targets) - _MOST_NAMED} more"
        yield bullet(f"Mentioned, but matched to no file here: {named}", list(targets.values()))
    if blanked := [file for file in build.facts.values() if file.blanks]:
        count = sum(len(file.blanks) for file in blanked)
        yield bullet(
            f"Passages blanked out in the sources: {count}", [(f.path, f.blanks[0]) for f in blanked]
        )
    if count := sum(len(note.open_questions) for note in notes):
        yield bullet(f"Open questions in the notes: {count}, listed in INDEX.md", [])


def _in_turn(notes: list[Note], conflicts: Conflicts) -> list[tuple[Note, Claim]]:
    """The claims that matter most, a few from each file before many from any."""
    disputed = {claim_id for item in conflicts["items"] for claim_id in item["claims"]}

    def weight(claim: Claim) -> tuple[bool, ...]:
        return (
            claim.role != "purpose",
            claim.id not in disputed,
            not claim.decisive,
            not VALUE.search(claim.text),
        )

    hands = [
        [(note, claim) for claim in sorted((c for c in note.claims if c.role != "reference"), key=weight)]
        for note in notes
    ]
    return sorted(in_turn(hands), key=lambda pair: weight(pair[1])[:3])


def _job(
    build: BuildContext, notes: list[Note], conflicts: Conflicts, totals: Totals, caveats: list[Json]
) -> Job:
    chosen, size = [], 0
    room = build.desk and build.desk.room(DigestStage)
    most_characters = min(room // 2, _LINE_CHARACTERS) if room else _LINE_CHARACTERS
    for note, claim in _in_turn(notes, conflicts):
        size += len(claim.line) + _LINE_OVERHEAD
        if size < most_characters:
            chosen.append((note, claim))
    chosen.sort(key=lambda pair: (pair[0].path, pair[1].role != "purpose", pair[1].place.start))
    marks = {
        claim_id: " (changed for a time)" if item["temporary"] else " (since replaced)"
        for item in conflicts.get("amendments", [])
        for claim_id in item["replaced"]
    }
    texts = named_by_file((note.path, claim.line + marks.get(claim.id, "")) for note, claim in chosen)
    lines = [[claim.id, text] for (_, claim), text in zip(chosen, texts, strict=True)]
    questions = [[(note, question) for question in note.open_questions] for note in notes]
    asked = sorted(list(in_turn(questions))[:_MOST_QUESTIONS], key=lambda pair: pair[0].path)
    texts = named_by_file((n.path, f"Open question: {shorten(text, _LONGEST_FACT)}") for n, text in asked)
    for number, ((note, _), text) in enumerate(zip(asked, texts, strict=True)):
        lines.append([f"{_QUESTION}{number} {note.id}", text])
    shown = conflicts["items"][:_CONFLICTS_SHOWN]
    facts = [
        f"Today is {build.today}. {len(notes)} files.",
        f"Conflicts: {len(conflicts['items'])}, of which you see {len(shown)}.",
        *(shorten(f"Conflict: {item['subject']}. {item['explanation']}", _LONGEST_FACT) for item in shown),
        *(f"Not compared: {what}" for what in conflicts["not_compared"][:_MOST_NAMED]),
        *(caveat["text"] for caveat in caveats),
        *(
            f"Total: {t['label']}, {shown_value(t['value'], t['unit'])} ({t['completeness']})"
            for t in totals.found
        ),
        *totals.withheld,
    ]
    # Where the lines that may hold an amount stand. A redacted pack may not store the keys of a proposal.
    places = {
        claim.id: [[note.path, note.sha256], claim.place.loc, *claim.place.span]
        for note, claim in chosen
        if note.path in build.facts and _DIGIT.search(claim.text) and not build.redactor.redacts
    }
    by_code = {
        "key_numbers": len(totals.found) + len(totals.withheld),
        "risks": len(conflicts["items"]) + len(caveats),
    }
    return Job({"facts": "\n".join(facts), "lines": lines, "places": places, "by_code": by_code}, size)
