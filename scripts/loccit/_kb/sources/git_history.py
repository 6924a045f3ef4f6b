"""Comparing a file with the commit that its evidence cites."""

import re

from loccit._kb.files.project import Project
from loccit._sources.folder.git import GitError, run_git

_COMMIT_HASH = re.compile("[0-9a-fA-F]{4,64}")


def matches_commit(project: Project, locator: str, commit: str) -> bool | None:
    """Whether `commit` holds the file as it is now; None if git cannot tell."""
    if not _COMMIT_HASH.fullmatch(commit):
        return None
    try:
        then = run_git(project.root, "rev-parse", "--verify", "-q", f"{commit}:./{locator}")
        current = run_git(project.root, "hash-object", "--", locator) if then.ok else then
    except GitError:
        return None
    return then.stdout == current.stdout if current.ok else None
