"""The digest: one screen for deciding what to do. Every bullet rests on claims."""

import re
from collections import Counter
from itertools import chain, islice, zip_longest

from loccit.evidence._numbers import missing_values
from loccit.pack._build import Build
from loccit.pack._jobs import Job, JobStage, numbered, picked
from loccit.pack._model import Claim, Note, basis_of
from loccit.pack._passages import VALUE
from loccit.store._files import Json
from loccit.store._markdown import one_line, shorten
from loccit.work._workflow import Accepted, ReplyRefusedError, Section

LISTS = {
    "key_numbers": "Key numbers",
    "timeline": "Timeline",
    "actions": "Decision points / open actions",
    "risks": "Risks / red flags",
    "next_steps": "Next likely steps",
}
PLACEHOLDER = re.compile(
    r"\W*(?:n/?a|tbd|todo|none|none found|nothing|unknown|xxx|\\?<[^<>]*>|)\W*", re.IGNORECASE
)
_LINE_CHARACTERS = 45_000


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
        digest["why_few"] = {key: one_line(text) for key, text in answer.get("why_few", {}).items()}
        for key in LISTS:
            digest[key] = []
            for bullet in answer[key]:
                claims, text = picked(bullet["lines"], ids, "line"), one_line(bullet["text"])
                date = {"date": bullet["date"]} if key == "timeline" else {}
                problems += _problems(
                    key, " ".join([*date.values(), text]), "\n".join(lines[c] for c in claims)
                )
                digest[key].append({**date, "text": text, "claims": claims})
            if len(digest[key]) < 2 and PLACEHOLDER.fullmatch(digest["why_few"].get(key, "")):
                problems.append(f"{key} has fewer than two bullets, so why_few.{key} must say why.")
        if problems:
            raise ReplyRefusedError(*problems)
        digest["timeline"].sort(key=lambda bullet: bullet["date"])
        return Accepted(digest)


def _problems(key: str, text: str, support: str) -> list[str]:
    if PLACEHOLDER.fullmatch(text):
        return [f'{key}: "{text}" is a placeholder.']
    missing = [value for value in missing_values(text, support) if re.search(r"\d", value)]
    return [f'{key}: "{shorten(text, 80)}" states {", ".join(missing)}, which its lines do not.'] * bool(
        missing
    )


def write_digest(build: Build, notes: list[Note], conflicts: Json) -> Json:
    """`{basis, origin, summary, tldr, why_few}`, and for each list its bullets, `{text, claims}`."""
    earlier: Json = build.previous.findings.get("digest", {})
    if earlier.get("basis") == basis_of(notes) and earlier["origin"] == "model":
        return earlier
    [done] = build.ask(DigestStage, [_job(notes, conflicts)]) if build.desk else [None]
    digest = done.result if done else _without_model(notes, conflicts)
    return {"basis": basis_of(notes), "origin": "model" if done else "extractive", **digest}


def _in_turn(notes: list[Note], conflicts: Json) -> list[tuple[Note, Claim]]:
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
    pairs = [pair for pair in chain.from_iterable(zip_longest(*hands)) if pair]
    return sorted(pairs, key=lambda pair: weight(pair[1])[:3])


def _job(notes: list[Note], conflicts: Json) -> Job:
    chosen, size = [], 0
    for note, claim in _in_turn(notes, conflicts):
        size += len(claim.line) + 10
        if size < _LINE_CHARACTERS:
            chosen.append((note, claim))
    chosen.sort(key=lambda pair: (pair[0].path, pair[1].role != "purpose", pair[1].place.start))
    paths = ["", *(note.path for note, _ in chosen)]
    lines = [
        [c.id, f"(in {n.path}) " * (n.path != before) + c.line]
        for (n, c), before in zip(chosen, paths, strict=False)
    ]
    facts = [
        f"{len(notes)} files.",
        *(f"Conflict: {item['explanation']}" for item in conflicts["items"][:20]),
    ]
    return Job({"facts": "\n".join(facts), "lines": lines}, size)


def _without_model(notes: list[Note], conflicts: Json) -> Json:
    prose = [note for note in notes if note.genre != "code"]
    valued = (c for _, c in _in_turn(prose, conflicts) if c.role == "key" and VALUE.search(c.text))
    kinds = ", ".join(f"{count} {genre}" for genre, count in Counter(n.genre for n in notes).most_common())
    claims = sum(len(note.key_claims) for note in notes)
    tldr = f"The folder holds {len(notes)} readable files ({kinds}), with {claims} cited claims."
    return {
        "tldr": f"{tldr} No model has weighed them, so this digest only quotes.",
        "summary": f"{tldr} Code wrote this summary. The map below gives each file's purpose.",
        **{key: [] for key in LISTS},
        "key_numbers": [
            {"text": shorten(claim.line, 240), "claims": [claim.id]} for claim in islice(valued, 6)
        ],
        "why_few": dict.fromkeys(LISTS, "choosing these takes a model; build with --worker claude."),
    }
