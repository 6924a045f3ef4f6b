"""The spot-check: does the cited text support the claim?"""

from collections import defaultdict

from loccit._audit.decoys import SentenceDecoy, decoy_count
from loccit._audit.jobs import Job, JobStage
from loccit._audit.record import Audit, Item, Spot
from loccit._audit.rounds import Decoy
from loccit._pack.model.notes import Claim, Note, basis_of
from loccit._pack.stages.audits.carry_over import conclude, resume
from loccit._pack.stages.audits.decoy_lines import DecoyMaker, Host, shown_line
from loccit._pack.stages.audits.earlier_rounds import judge_items
from loccit._pack.stages.audits.scores import spot_check_size
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.notes.bearing import joined, text_behind
from loccit._pack.stages.notes.claims import cited_span
from loccit._sources.document import Span
from loccit._store.files import Json, fingerprint
from loccit._store.markdown import one_line
from loccit._work.workflow import Accepted, Section

_SPARE_CLAIMS_PER_PLANT = 6


class SpotCheckStage(JobStage):
    name = "spot-check"
    prompt = "deep-context/stages/spot-check.md"
    schema = "replies/pack-spot-check"
    most_jobs = 120
    most_characters = 64_000

    def material(self, payload: Json) -> list[Section]:
        """A text stands once, above all the claims on it, and a file is described once."""
        sections, last_text = [], Section("", "")
        for number, job in enumerate(payload["jobs"], 1):
            text, claim = self.show(job)
            if text != last_text:
                title = "Cited text of the same file" if text.title == last_text.title else text.title
                sections.append(Section(title, text.text))
            sections.append(Section(f"Item {number}: {claim.title}", claim.text))
            last_text = text
        return sections

    def show(self, job: Json) -> list[Section]:
        volume = self.shelf.get(job["file"])
        text = "\n".join(volume.excerpt(Span(*span)) for span in job.get("shown", [job["cited"]]))
        return [
            Section(f"Cited text of {volume.path} ({job['about']})", text),
            Section("claim", shown_line(volume, job.get("claim") or job["decoy"])),
        ]

    def check(self, job: Json, answer: Json) -> Accepted:
        return Accepted({"passed": answer["supported"], "issue": one_line(answer.get("issue", ""))})


def population_of(notes: list[Note]) -> list[str]:
    return [key for note in notes for key in (*(claim.id for claim in note.key_claims), *note.removed)]


def sample_of(audit: Audit, notes: list[Note]) -> list[str]:
    population = population_of(notes)
    return sorted(population, key=audit.rank)[: spot_check_size(len(population))]


def spot_check(build: BuildContext, notes: list[Note]) -> Audit:
    """Judge the sample and every doubtful claim, then take out what failed."""
    audit, earlier = resume(build, "spot_check", basis_of(notes))
    claims = {claim.id: (note, claim) for note in notes for claim in note.key_claims}
    sample = sample_of(audit, notes)
    doubtful = [key for key, (_, claim) in claims.items() if claim.missing_values or claim.origin == "user"]
    due = [key for key in dict.fromkeys([*sample, *doubtful]) if key not in earlier and key in claims]
    hosts = dict(zip(due, _hosts(build, [claims[key] for key in due]), strict=True))
    spare = [claims[key] for key in sorted(claims.keys() - set(due))]
    verdicts = _judge(build, audit, hosts, spare)
    if verdicts and audit.rounds[-1].counts:
        # The part that was shown may lack the support. Only the whole citation can fail a claim.
        failed = {key: _with_whole_citation(hosts[key]) for key in due if not verdicts[key][0]["passed"]}
        verdicts |= _judge(
            build, audit, {k: h for k, h in failed.items() if h.shown != hosts[k].shown}, spare
        )
    items = {key: earlier[key] for key in population_of(notes) if key in earlier}
    for key, (verdict, round_id) in verdicts.items():
        note, claim = claims[key]
        objection = "" if verdict["passed"] else f'"{claim.line}": {verdict["issue"]}'
        spot = Spot(note.id, claim.place, "fault", objection, key)
        items[key] = Item(key, verdict["passed"], [round_id], verdict["issue"], [spot])
    audit.items = [items.pop(key) for key in sample if key in items]
    audit.aside = [items[key] for key in sorted(items)]
    audit.population, audit.required = {"all": len(population_of(notes))}, {"all": len(sample)}
    for item in audit.trusted_items():
        if not item.passed and item.key in claims and claims[item.key][1].origin != "user":
            note = claims[item.key][0]
            note.drop([item.key])
            note.removed.append(item.key)
    return conclude(build, "spot_check", audit)


def _judge(
    build: BuildContext, audit: Audit, hosts: dict[str, Host], spare: list[tuple[Note, Claim]]
) -> dict[str, tuple[Json, str]]:
    """The verdict on each host's claim, and its round."""
    due = list(hosts.values())
    jobs = [_job(host, host.claim.line) for host in due if host.claim]
    judged = judge_items(build, audit, SpotCheckStage, jobs, lambda salt: _decoys(build, due, spare, salt))
    return {key: (verdict, judged.round) for key, verdict in zip(hosts, judged.verdicts, strict=True)}


def _with_whole_citation(host: Host) -> Host:
    assert host.claim
    return host._replace(shown=(cited_span(host.volume, host.claim),))


def _hosts(build: BuildContext, claims: list[tuple[Note, Claim]]) -> list[Host]:
    """Claims that cite the same text are shown the same parts of it."""
    volumes = [build.volumes[note.path] for note, _ in claims]
    places = [(v.path, cited_span(v, claim)) for v, (_, claim) in zip(volumes, claims, strict=True)]
    shown: defaultdict[tuple[str, Span], list[Span]] = defaultdict(list)
    for volume, place, (_, claim) in zip(volumes, places, claims, strict=True):
        shown[place] += text_behind(volume, claim)
    return [
        Host(note, volume, tuple(joined(volume, shown[place])), claim)
        for volume, place, (note, claim) in zip(volumes, places, claims, strict=True)
    ]


def _job(host: Host, line: str | SentenceDecoy) -> Job:
    assert host.claim
    payload = {
        "file": host.volume.ref,
        "about": host.note.about,
        "cited": cited_span(host.volume, host.claim),
        "shown": host.shown,
        "claim": line,
    }
    return Job(payload, sum(end - start for start, end in host.shown), [host.volume.path, host.shown])


def _decoys(build: BuildContext, due: list[Host], spare: list[tuple[Note, Claim]], salt: str) -> list[Decoy]:
    """Plants come first from claims that the order lacks. Controls use text that it shows anyway."""
    count, maker = decoy_count(len(due)), DecoyMaker(salt)
    due = sorted(due, key=lambda host: fingerprint([salt, host.note.id, host.shown]))
    spare = sorted(spare, key=lambda pair: fingerprint([salt, pair[1].id]))
    others = _hosts(build, spare[: _SPARE_CLAIMS_PER_PLANT * count])
    lines = [maker.plant([*others, *due]) for _ in range(count)]
    lines += [maker.control([*due, *others]) for _ in range(count)]
    return [Decoy(_job(line.host, line.line), line.label) for line in lines if line]
