"""URL sources: cloning, reuse and cleanup."""

import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from support.code_read_world import commit, git, rules
from support.commands import loccit, snapshot, write_tree


@pytest.fixture
def remote(world):
    world.source = world.repo.as_uri()
    return world


def cleanup(world, fate, expect=0):
    return loccit("code", "cleanup", world.out, "--clone", fate, expect=expect)


def test_a_url_is_cloned_without_a_checkout_and_deleted_on_request(remote):
    clone = remote.out / "shop"
    git(remote.repo, "branch", "next")
    assert loccit("code", "scan", remote.source, remote.out, "--json").json["branches"] == ["main", "next"]
    assert [path.name for path in clone.iterdir()] == [".git"]
    remote.start("--ref", "next")
    assert "unfinished" in cleanup(remote, "delete", expect=1).err
    assert remote.finish()["new_clone"] == str(clone)
    assert remote.source in remote.skill(None).read_text()
    cleanup(remote, "delete")
    assert not clone.exists()
    assert "compared with next" in loccit("code", "status", remote.out).out
    assert not clone.exists()


def test_a_clone_put_in_the_place_of_ours_is_not_ours(remote):
    remote.read()
    (remote.out / "shop").rename(remote.out / "aside")
    git(remote.out, "clone", "--no-checkout", remote.source, "shop")
    assert "Nothing was deleted" in cleanup(remote, "delete").out


def test_a_kept_clone_is_updated_and_never_deleted_later(remote):
    remote.read()
    cleanup(remote, "keep")
    commit(remote.repo, {"src/shop/stock/rules.py": rules(61)})
    assert "stale: src/shop/stock/rules.py" in loccit("code", "status", remote.out, expect=1).out
    assert remote.read()["new_clone"] is None
    assert "Nothing was deleted" in cleanup(remote, "delete").out
    remote.repo.rename(remote.repo.with_name("gone"))
    assert "could not be updated" in loccit("code", "status", remote.out).err


def test_a_clone_that_someone_worked_in_is_not_deleted(remote):
    remote.read()
    write_tree(remote.out / "shop", {"mine.txt": "Mine."})
    assert "Delete it yourself" in cleanup(remote, "delete", expect=1).err


def test_a_clone_that_was_already_there_is_reused_untouched(remote):
    git(remote.repo.parent, "clone", remote.source, remote.out / "shop")
    before = snapshot(remote.out / "shop")
    commit(remote.repo, {"README.md": "Newer.\n"})
    assert remote.read()["commit"] == remote.sha
    assert "Nothing was deleted" in cleanup(remote, "delete").out
    assert snapshot(remote.out / "shop") == before


@pytest.mark.parametrize("make", [write_tree, commit])
def test_another_folder_in_the_clones_place_is_refused(remote, make):
    make(remote.out / "shop", {"mine.py": "x = 1\n"})
    before = snapshot(remote.out)
    assert "is not a clone of" in remote.start(expect=1).err
    assert snapshot(remote.out) == before


def test_a_failed_or_empty_clone_leaves_nothing(remote, tmp_path):
    git(tmp_path, "init", "empty")
    for name, message in (("missing", "could not be cloned"), ("empty", "has no commits")):
        remote.source = (tmp_path / name).as_uri()
        assert message in remote.start(expect=2).err
        assert list(remote.out.iterdir()) == []


def test_a_password_in_the_url_is_neither_shown_nor_recorded(world, tmp_path, monkeypatch):
    git(tmp_path, "clone", "--bare", "shop", "served/shop.git")
    git(tmp_path / "served/shop.git", "update-server-info")
    handler = type("Quiet", (SimpleHTTPRequestHandler,), {"log_message": lambda *_: None})
    server = HTTPServer(("127.0.0.1", 0), partial(handler, directory=tmp_path / "served"))
    threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    world.source = f"http://me:made-up-word@127.0.0.1:{server.server_port}/shop.git"
    try:
        results = [loccit("code", "scan", world.source, "--json"), world.start()]
        results.append(loccit("code", "scan", world.source.replace("shop", "none"), expect=2))
    finally:
        server.shutdown()
        server.server_close()
    assert world.finish()["complete"]
    assert not any("made-up-word" in result.out + result.err for result in results)
    ours = {path: text for path, text in snapshot(world.out).items() if not path.startswith("shop/.git/")}
    assert not any(b"made-up-word" in text for text in ours.values())
