import errno
import hashlib
import json
import os
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from loccit._errors import InputError
from loccit._sources.folder import inventory as inventory_module
from loccit._sources.folder.git import GitError, run_git
from loccit._sources.folder.hashing import hash_file
from loccit._sources.folder.inventory import take_inventory
from support.commands import write_tree

NOTE = "---\ngenerated_by: deep-context\n---\n# A note\n"


def tree(folder, names, **contents):
    return write_tree(folder, dict.fromkeys(names.split(), "text\n") | contents)


def git(folder, *arguments):
    return subprocess.run(
        ["git", "-C", folder, *arguments], capture_output=True, check=True, text=True
    ).stdout


def admitted(root, **options):
    return " ".join(file.path for file in take_inventory(root, **options).files if not file.skipped)


def test_default_skips_are_named_and_look_alikes_are_read(tmp_path):
    kept = ".env.example CHANGES.md build.md id_rsa.pub manifest.json password-reset.md secrets.py tokens.css"
    tree(
        tmp_path, f"{kept} .context/a node_modules/a/b .venv/a web/dist/a build/a .DS_Store .env.local id_rsa"
    )
    key = "-----BEGIN PRIVATE" + " KEY-----\nabcd\n"
    write_tree(
        tmp_path, {"deploy": key, "tls.pem": f"Bag Attributes\n{key}", "manifest.json": '{"files": []}'}
    )
    inventory = take_inventory(tmp_path)
    assert admitted(tmp_path) == kept
    assert dict(inventory.excluded) == {
        ".DS_Store": "Finder metadata",
        ".context/": "Loccit's output folder",
        **dict.fromkeys([".venv/", "node_modules/"], "installed dependencies"),
        **dict.fromkeys(["build/", "web/dist/"], "build output"),
        **dict.fromkeys([".env.local", "deploy", "id_rsa", "tls.pem"], "file of secrets"),
    }


def test_git_decides_what_is_ignored_and_tracked_source_is_read(tmp_path):
    tree(tmp_path, "a.log kept.log build/tool.py build/out.js new/a.tmp new/b.md .env .context/a cache/a")
    git(tmp_path, "init")
    write_tree(tmp_path, {".gitignore": "*.log\ncache/\n", ".git/info/exclude": "*.tmp\n"})
    git(tmp_path, "add", "--force", "kept.log", "build/tool.py", ".env", ".context")
    assert admitted(tmp_path) == ".gitignore build/tool.py kept.log new/b.md"
    assert admitted(tmp_path / "new") == "b.md"
    reasons = dict(take_inventory(tmp_path).excluded)
    assert reasons["cache/"] == reasons["new/a.tmp"] == "ignored by git"
    assert reasons["build/out.js"] == "build output"


def test_a_nested_repository_has_its_own_rules(tmp_path):
    write_tree(
        tree(tmp_path, "inner/a.log inner/a.tmp"), {".gitignore": "*.log", "inner/.gitignore": "*.tmp"}
    )
    git(tmp_path, "init")
    git(tmp_path / "inner", "init")
    assert admitted(tmp_path) == ".gitignore inner/.gitignore inner/a.log"


@pytest.mark.parametrize("pattern", ["data/", "*", "data/*", "/data/deep"])
def test_a_folder_that_its_repository_ignores_is_still_read(tmp_path, pattern):
    tree(tmp_path, "data/deep/a.md data/deep/a.tmp")
    write_tree(tmp_path, {".gitignore": pattern, "data/deep/.gitignore": "*.tmp"})
    git(tmp_path, "init")
    assert admitted(tmp_path / "data/deep") == ".gitignore a.md"


def test_without_git_the_ignore_files_apply_and_a_warning_says_so(tmp_path, monkeypatch):
    write_tree(tree(tmp_path, "a.log a.md"), {".gitignore": "\ufeff*.log\r\n!\r\nbad\\"})
    git(tmp_path, "init")
    monkeypatch.setenv("PATH", "")
    assert admitted(tmp_path) == ".gitignore a.md"
    assert "git could not be started" in take_inventory(tmp_path).warnings[0]


PATTERNS = [
    "*.log",
    "!a.log",
    "x/",
    "!x/",
    "/a.md",
    "x/*",
    "!x/y",
    "**/y/*.md",
    "y",
    "*",
    "!*/",
    "!*.md",
    "x/**",
]
ignore_files = st.lists(st.sampled_from(PATTERNS), max_size=4).map("\n".join)


@settings(max_examples=30)
@given(ignore_files, ignore_files)
def test_the_answer_is_that_of_git_with_or_without_a_repository(tmp_path_factory, outer, inner):
    root = tree(tmp_path_factory.mktemp("ignores"), "a.md a.log x/a.md x/b.log x/y/a.md x/y/a.log y/x/a.md")
    write_tree(root, {".gitignore": outer, "x/.gitignore": inner})
    without = admitted(root)
    git(root, "init", "--template=")
    assert (
        without == admitted(root) == " ".join(git(root, "ls-files", "--others", "--exclude-standard").split())
    )


@pytest.mark.parametrize(
    ("include", "exclude", "expected"),
    [
        ([], ["*.md"], "[id].txt"),
        ([], ["docs"], "[id].txt a.md"),
        ([], ["./a.md", "[id].txt"], "docs/cafe\u0301.md"),
        ([], ["docs/café.*", "*.{txt,csv}"], "a.md"),
        (["*.md"], ["*"], "a.md dist/b.md docs/cafe\u0301.md"),
        ([".env", "dist/**"], ["*"], ".env dist/b.md dist/c.js"),
        (["node_modules/p/*.md"], ["*"], "node_modules/p/r.md"),
        ([".context/**", ".context"], ["*"], ""),
    ],
)
def test_include_overrides_every_exclusion_but_our_own_folder(tmp_path, include, exclude, expected):
    tree(
        tmp_path,
        "a.md [id].txt docs/cafe\u0301.md dist/b.md dist/c.js .env node_modules/p/r.md .context/a.md",
    )
    assert admitted(tmp_path, include=include, exclude=exclude) == expected


def test_a_pattern_that_matches_nothing_is_named(tmp_path):
    inventory = take_inventory(tree(tmp_path, "a.md b.md"), exclude=["a.md", "*.mdd"])
    assert inventory.excluded == [("a.md", "--exclude a.md")]
    assert inventory.warnings == ["--exclude '*.mdd' matched nothing. Check its spelling."]


def test_content_tells_binaries_from_text_and_special_files_are_gaps(tmp_path):
    files = {"blob": bytes(range(256)), "a.png": b"\x89PNG\r\n\x1a\n\0", "wide.dat": "fee".encode("utf-16")}
    os.mkfifo(write_tree(tmp_path, files | {"empty": b""}) / "pipe")
    assert {file.path: file.skipped for file in take_inventory(tmp_path).files} == {
        **dict.fromkeys(["a.png", "blob"], "binary"),
        **dict.fromkeys(["empty", "wide.dat"]),
        "pipe": "special file (named pipe); remove it or use --exclude",
    }
    with pytest.raises(OSError, match="Not a regular file"):
        hash_file(tmp_path / "pipe")
    assert hash_file(tmp_path / "blob") == hashlib.sha256(files["blob"]).hexdigest()


def test_unreadable_files_and_folders_are_gaps(tmp_path, monkeypatch):
    def refusing(function):  # Permissions do not bind root, so the refusal is staged.
        def call(path, *arguments, **options):
            if "locked" in os.fspath(path):
                raise PermissionError(errno.EACCES, "Permission denied")
            return function(path, *arguments, **options)

        return call

    tree(tmp_path, "a.md locked.md locked/a.md")
    monkeypatch.setattr(os, "scandir", refusing(os.scandir))
    monkeypatch.setattr(inventory_module, "open", refusing(open), raising=False)
    gaps = {file.path: file.skipped for file in take_inventory(tmp_path).files if file.skipped}
    assert list(gaps) == ["locked", "locked.md"]
    assert all("Permission denied" in reason for reason in gaps.values())


@pytest.mark.parametrize("name", ["missing", "a.md"])
def test_the_root_must_be_a_folder(tmp_path, name):
    with pytest.raises(InputError, match="Name a folder"):
        take_inventory(tree(tmp_path, "a.md") / name)


def test_links_that_escape_dangle_or_loop_are_named(tmp_path):
    root = tree(tmp_path, "root/docs/a.md root-old/b.md") / "root"
    links = {"out": "../root-old/b.md", "up": "..", "gone": "none", "here": ".", "loop": "loop"}
    for name, target in (links | {"b.md": "docs/a.md", "papers": "docs", "docs/back": "../papers"}).items():
        (root / name).symlink_to(target)
    inventory = take_inventory(root)
    assert {file.path: file.via_symlink for file in inventory.files} == {
        "b.md": "b.md",
        "docs/a.md": None,
        "papers/a.md": "papers",
    }
    assert {link.path: link.reason.split(":")[0] for link in inventory.skipped_symlinks} == {
        **dict.fromkeys(["out", "up"], "escapes the folder"),
        **dict.fromkeys(["here", "loop", "docs/back", "papers/back"], "cycle"),
        "gone": "dangling",
    }
    assert str(tmp_path / "root-old/b.md") in [link.target_realpath for link in inventory.skipped_symlinks]


def test_a_link_is_no_way_around_an_exclusion(tmp_path):
    tree(tmp_path, ".env .context/INDEX.md hr/pay.md hr/rota.md")
    for name, target in {
        "settings": ".env",
        "index.md": ".context/INDEX.md",
        "pack": ".context",
        "x": "hr",
    }.items():
        (tmp_path / name).symlink_to(target)
    assert admitted(tmp_path, exclude=["hr/pay.md"], include=["index.md", "pack"]) == "hr/rota.md x/rota.md"
    assert dict(take_inventory(tmp_path).excluded)["settings"] == "link to .env: file of secrets"


def test_links_that_multiply_and_folders_nested_too_deep_stop_at_a_limit(tmp_path):
    tree(tmp_path, " ".join(f"{level}/a" for level in range(30)) + " " + "d/" * 120 + "a")
    for level in range(29):
        for name in "xy":
            (tmp_path / f"{level}/{name}").symlink_to(f"../{level + 1}")
    inventory = take_inventory(tmp_path)
    assert "inside linked folders" in inventory.skipped_symlinks[0].reason
    assert [file.skipped for file in inventory.files if file.skipped] == [
        "folders are nested over 100 deep; move this one up"
    ]


def test_only_a_hardlink_from_outside_is_marked(tmp_path):
    root = tree(tmp_path, "root/a root/c root/d root/build/x") / "root"
    for name, target in {"b": "a", "../outside": "c", "build/d": "d"}.items():
        os.link(root / target, root / name)
    (root / "e").symlink_to("c")
    found = {file.path: file.linked_outside for file in take_inventory(root).files if file.nlink == 2}
    assert found == {"a": False, "b": False, "c": True, "d": False, "e": True}


@pytest.mark.parametrize(
    ("name", "content", "ours"),
    [
        ("a.md", NOTE, True),
        ("a.md", NOTE.replace("\n", "\r\n").encode("utf-16"), True),
        ("a.txt", '\ufeff---\ngenerated_by: "loccit"\n---\n', True),
        ("a.md", "---\npath: a\nsha256: b\nscanned_at: c\n---\n", True),
        ("old.md", "\n# Context Pack: leases\n", True),
        ("old.md", "# Changes since 2024-05-01T10:00:00Z\n", True),
        ("a.json", json.dumps({"run": {"run_id": "1"}, "source_files": [], "notes": []}), True),
        ("a.json", json.dumps({"run_id": "1", "coverage": 100, "files_total": 2}), True),
        ("a.md", "---\npath: a\ngenerated_by: hugo\n---\n", False),
        ("INDEX.md", f"# Our index\n```\n{NOTE}```\n# Context Pack: x\n", False),
        ("CHANGES.md", "# Changes since 1.2\n", False),
        ("hash.py", "# Digest: the hash of a file\n", False),
        ("manifest.json", json.dumps({"run_id": "1", "files": [{"path": "a", "sha256": "b"}]}), False),
        ("index.json", '{"run_id": ', False),
    ],
)
def test_earlier_output_is_known_by_content_alone(tmp_path, name, content, ours):
    write_tree(tmp_path, {name: content})
    inventory, forced = take_inventory(tmp_path), take_inventory(tmp_path, include=[name])
    assert inventory.prior_run_artifacts == forced.admitted_artifacts == [name] * ours
    assert (len(inventory.files), len(forced.files)) == (not ours, 1)


def test_the_evidence_in_a_copied_pack_is_earlier_output(tmp_path):
    manifest = json.dumps({"run": {"run_id": "1"}, "source_files": [], "notes": []})
    claims = dict.fromkeys(["claims.jsonl", "old/claims.jsonl"], '{"schema_version": 1}\n')
    assert admitted(write_tree(tmp_path, claims | {"old/manifest.json": manifest})) == "claims.jsonl"


def test_awkward_names_are_read_and_an_undecodable_one_is_a_gap(tmp_path):
    names = ["-rf", " a b ", "a\nb", 'say "hi"', "a\\b", "*", "租约.txt", "é.log"]
    write_tree(tmp_path, dict.fromkeys(names, "text") | {".gitignore": "é*"})
    git(tmp_path, "init")
    try:
        (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_text("text")
    except OSError:
        pytest.skip("this file system stores only valid names")
    files = {file.path: file.skipped for file in take_inventory(tmp_path).files}
    assert files.pop("caf\\xe9.txt") == "its name is not valid UTF-8; rename it"
    assert files == dict.fromkeys([*names[:-1], ".gitignore"])


def test_git_runs_no_program_that_the_repository_names(tmp_path):
    root, witness = tree(tmp_path / "repo", "a.txt"), tmp_path / "ran"
    write_tree(root, {".gitattributes": "*.txt filter=a=b diff=own"})
    for arguments in (["init"], ["add", "."], ["commit", "-m", "First"]):
        git(root, *arguments)
    hook = write_tree(
        root, {"a.txt": "edit\n", ".git/hooks/post-checkout": f"#!/bin/sh\ntouch '{witness}'\n"}
    )
    hook /= ".git/hooks/post-checkout"
    hook.chmod(0o755)
    for name in (
        "core.fsmonitor",
        "filter.a=b.clean",
        "filter.a=b.smudge",
        "diff.own.textconv",
        "diff.external",
    ):
        git(root, "config", name, str(hook))
    take_inventory(root)
    for arguments in (["status"], ["diff"], ["log", "-p"], ["checkout", "--force", "--detach"]):
        run_git(root, *arguments, check=True)
    assert not witness.exists()
    git(root, "status")
    assert witness.exists()


def test_git_ignores_an_inherited_repository_and_explains_a_failure(tmp_path, monkeypatch):
    git(tree(tmp_path / "other", "a"), "init")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other/.git"))
    with pytest.raises(GitError, match="not a git repository"):
        run_git(tmp_path, "rev-parse", "HEAD", check=True)
