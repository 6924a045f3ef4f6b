"""Small folders for the tests of conflicts, totals and digests. Every name in them is invented."""

from support.pack_packs import built, stored


def folder_of(tmp_path, files):
    folder = tmp_path / "folder"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text + "\n", encoding="utf-8")
    return folder


def findings_of(tmp_path, files, *flags):
    folder = folder_of(tmp_path, files)
    built(folder, *flags)
    return stored(folder, "findings.json")


def invoice(number, total, *lines, issuer="Hobnail Kitchens Ltd"):
    head = ["INVOICE", "", f"From: {issuer}", f"Invoice number: {number}", "Invoice date: 3 March 2025", ""]
    return "\n".join([*head, *lines, f"Total: {total}"])
