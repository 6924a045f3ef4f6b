"""Store what the Loccit on PYTHONPATH writes, as one archive for each case. See README.md.

An archive holds the user's folder, `project/`, and `record.json`, which says what the release made of it.
"""

import json
import os
import re
import shlex
import shutil
import sys
import tarfile
import tempfile
from contextlib import suppress
from pathlib import Path

import click

from support import code_read_world, corpus_library, pack_clinic, pack_worker
from support.commands import loccit, root, write_tree
from support.orders import answer_orders, parse_order
from support.pack_packs import audited, built
from support.paths import EXAMPLES, SCRIPTS
from support.pdfs import Page, make_pdf
from support.sources_office import docx, paragraph, run

CASES = []
BOOKS = {
    "meadow.txt": "A meadow should be cut once the seed has fallen. The hay is left to dry for three days.\n",
    "hedge.txt": (
        "A hedge is laid in winter while the sap is low. Each stem is cut most of the way through.\n"
    ),
}
SYMBOL_FONT = '<rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'
MEDICAL = ("--domain", "medical")


def case(function):
    CASES.append(function)
    return function


def copy_example(name, folder):
    shutil.copytree(EXAMPLES / name, folder, ignore=shutil.ignore_patterns(".context", "apps"))


def claims_of(folder):
    return {"claims": loccit("claims", folder, "--json").json}


class StoppedError(Exception):
    pass


def interrupt(folder, command, worker, is_next_too_far):
    """Start `command` and stop in mid-run. Record the orders answered, and those that a copy still needs."""
    run_folder = folder / loccit(*command, "--worker", "host", "--json", cwd=folder).json["run"]
    answered, remaining = [], []

    def reply(text):
        order = parse_order(text)
        if is_next_too_far(order, answered):
            raise StoppedError
        answered.append(order)
        return worker(text)

    with suppress(StoppedError):
        answer_orders(run_folder, reply)
    relative = run_folder.relative_to(folder)
    with tempfile.TemporaryDirectory() as spare:
        copy = shutil.copytree(folder, Path(spare, folder.name))
        answer_orders(copy / relative, worker, seen=remaining)
    assert answered and remaining
    return {
        "command": command,
        "run": relative.as_posix(),
        "answered": [order.id for order in answered],
        "remaining": [order.id for order in remaining],
    }


@case
def pack_audited(folder):
    copy_example("dossier", folder)
    audited(folder, "--anchor", "What is the deposit?")
    loccit("ask", folder, "Who must maintain the ventilation?")
    loccit("review", folder)
    loccit("serve", folder)
    return claims_of(folder)


@case
def pack_by_a_model(folder):
    shutil.copytree(EXAMPLES / "dossier-with-pack", folder)
    return claims_of(folder)


@case
def pack_extractive(folder):
    copy_example("dossier", folder)
    built(folder)
    return claims_of(folder)


@case
def pack_corrected(folder):
    copy_example("dossier", folder)
    audited(folder)
    claims = loccit("claims", folder, "--path", "lease.md", "--json").json
    deposit = next(claim["id"] for claim in claims if "7,200" in claim["text"])
    ventilation = next(claim["id"] for claim in claims if "ventilation" in claim["text"])
    loccit("correct", folder, deposit, "--text", "The bakery lodges EUR 7,200 as surety")
    loccit("correct", folder, ventilation, "--strike", "--reason", "Replaced by a side letter")
    return claims_of(folder)


@case
def pack_split(folder):
    # One more file than a single pack takes.
    for side, count in (("buyer", 100), ("seller", 101)):
        clause = "The {0} shall pay {1} euros for item {0}{2}.\n"
        write_tree(folder / side, {f"{n}.txt": clause.format(side, n + 10, n) for n in range(count)})
    audited(folder, "--split")
    return claims_of(folder)


@case
def pack_medical(folder):
    write_tree(folder, pack_clinic.FILES)
    audited(folder, *MEDICAL, **pack_clinic.CLINICIAN)
    return claims_of(folder)


@case
def pack_office(folder):
    """Each file has a plain sentence, and a passage that is easy to misread."""
    penalty = "<r><delText>The Tenant shall pay a penalty of EUR 50,000.</delText></r>"
    deletion = f'<del w:id="1" w:author="Landlord" w:date="2024-01-05T09:00:00Z">{penalty}</del>'
    micrograms = run("Give 50 ") + run("m", SYMBOL_FONT) + run("g once a day.")
    stock = Page().text(72, 750, "The depots are counted on the last day of each month.")
    for y, cells in ((700, ("Depot", "Sold", "Lost")), (680, ("North", "12", "14")), (660, ("South",))):
        for x, cell in zip((72, 188, 248), cells, strict=False):
            stock.text(x, y, cell)
    # One string, whose character spacing puts the 3 under Sold and the 0 under Lost.
    stock.content += b"BT /F1 11 Tf 194 660 Td 54 Tc (30) Tj 0 Tc ET\n"
    files = {
        "lease.docx": docx(paragraph("The monthly rent is EUR 2,400.") + paragraph(deletion)),
        "dosing.docx": docx(paragraph("Keep the tablets in a dry place.") + paragraph(micrograms)),
        "stock.pdf": make_pdf(stock),
        "notice.pdf": make_pdf("The yard closes on 3 March 2025.", "Keys go back to the harbour office."),
    }
    audited(write_tree(folder, files))
    return claims_of(folder)


def reaches(stage):
    return lambda order, _: order.stage == stage


BUILD = ["build", ".", "--yes", "--no-anchors"]


@case
def interrupted_pack_notes(folder):
    """The one reply holds the notes of three files out of six."""
    copy_example("dossier", folder)
    replies = []

    def worker(text):
        reply = pack_worker.reply_to(text)
        replies.append(reply)
        return {"answers": reply["answers"][:3]} if len(replies) == 1 else reply

    return interrupt(folder, BUILD, worker, lambda _, answered: bool(answered))


@case
def interrupted_pack_audits(folder):
    copy_example("dossier", folder)
    return interrupt(folder, BUILD, pack_worker.reply_to, reaches("grade"))


@case
def interrupted_pack_medical(folder):
    write_tree(folder, pack_clinic.FILES)

    def worker(text):
        return pack_worker.reply_to(text, **pack_clinic.CLINICIAN)

    return interrupt(folder, [*BUILD, *MEDICAL, "--allow-transcript"], worker, reaches("grade"))


@case
def interrupted_ingest(folder):
    corpus_library.new_corpus(folder)
    write_tree(folder / "books", BOOKS)
    return interrupt(folder, ["corpus", "ingest", "books"], corpus_library.Worker(), reaches("light"))


READ_CODE = ["code", "read", "shop", "skills", "--ref", "main", "--modules", "all"]


def make_shop(folder):
    code_read_world.commit(folder / "shop", code_read_world.FILES)
    shutil.rmtree(folder / "shop/.git/hooks")


@case
def interrupted_code(folder):
    make_shop(folder)
    return interrupt(folder, READ_CODE, code_read_world.Model(), reaches("grader"))


@case
def code(folder):
    """Two verified modules, one of them after a repair."""
    make_shop(folder)
    started = loccit(*READ_CODE, "--worker", "host", "--json", cwd=folder).json
    answer_orders(folder / started["run"], code_read_world.Model().on("grader", code_read_world.miss_first))


def follow_kb_example(folder, stop_at):
    copy_example("kb", folder)
    script = re.search(r"(?s)```sh\n(.*?)```", (folder / "README.md").read_text(encoding="utf-8"))[1]
    for program, *words in map(shlex.split, script.partition(stop_at)[0].splitlines()):
        if program == "cp":
            shutil.copyfile(*(folder / name for name in words))
        else:
            loccit(*words, cwd=folder)


@case
def kb(folder):
    follow_kb_example(folder, "loccit kb pass finish")
    for command in (
        "add term Shed --definition 'The leased building' --evidence EV-001",
        "add question 'Who insures the shed?' --why 'The lease is silent' --resolved-by 'The policy'",
        "add event 2021-03-03 'The lease is signed' --evidence EV-001",
        "pass finish --concept yes:clear --why-cares yes:clear --reachable yes:clear --boundaries yes:clear",
        "ground --all",
    ):
        loccit("kb", *shlex.split(command), cwd=folder)


@case
def kb_open_pass(folder):
    follow_kb_example(folder, "loccit kb evidence contradict")


@case
def corpus(folder):
    copy_example("corpus", folder)
    orchard = folder / "corpus.commons/orchard"
    write_tree(folder / "books", BOOKS)
    corpus_library.run_orders(orchard, "ingest", folder / "books/meadow.txt")
    loccit("corpus", "build", "grower", cwd=folder)
    # The app's copy of Loccit would be most of this data. Only its file names matter to a later release.
    for path in orchard.glob("apps/grower/.claude/scripts/**/*.py"):
        path.write_bytes(b"")


@case
def plan(folder):
    copy_example("plan", folder)
    loccit("plan", "context", "loans-desk", "--correlate", "time-zones", cwd=folder)
    loccit("plan", "context", "member-card", "--correlate", "none", cwd=folder)


def commands_below(command, words=()):
    """Each command's switches, and the choices (if it has any) of each option and argument."""
    entry = {"switches": [], "options": {}, "arguments": []}
    for parameter in command.params:
        choices = list(getattr(parameter.type, "choices", []))
        names = [*parameter.opts, *parameter.secondary_opts]
        if isinstance(parameter, click.Argument):
            entry["arguments"].append({"name": parameter.name, "choices": choices})
        elif parameter.is_flag:
            entry["switches"] += names
        else:
            entry["options"] |= dict.fromkeys(names, choices)
    yield " ".join(words), entry
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands_below(command.get_command(context, name), (*words, name))


def write_commands(path):
    scripts = {}
    for script in sorted(SCRIPTS.glob("[!_]*.py")):
        launched = re.search(r'launch\("(.*)"\)', script.read_text(encoding="utf-8"))
        scripts[script.name] = launched[1] if launched else ""
    lines = ",\n".join(f"  {json.dumps(name)}: {json.dumps(entry)}" for name, entry in commands_below(root))
    path.write_text(f'{{"scripts": {json.dumps(scripts)},\n"commands": {{\n{lines}\n}}}}\n', encoding="utf-8")


def without_owner(member):
    member.uid = member.gid = 0
    member.uname = member.gname = ""
    return member


def main(release):
    target = Path(__file__).resolve().parent / "data" / release
    target.mkdir(parents=True)
    write_commands(target / "commands.json")
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "ANTHROPIC", "XDG_", "GIT_", "LOCCIT_")):
            del os.environ[name]
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Example", f"GIT_{role}_EMAIL": "example@example.invalid"}
    for make in CASES:
        with tempfile.TemporaryDirectory() as home:
            os.environ["HOME"] = home
            record = make(Path(home, "project"))
            Path(home, "record.json").write_text(json.dumps(record), encoding="utf-8")
            with tarfile.open(target / f"{make.__name__}.tar.xz", "w:xz") as archive:
                for name in ("project", "record.json"):
                    archive.add(Path(home, name), name, filter=without_owner)


if __name__ == "__main__":
    main(*sys.argv[1:])
