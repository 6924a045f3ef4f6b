"""Builders of RTF files, compound files and Outlook messages."""

import struct

_SECTOR, _SMALL_SECTOR, _SMALL_LIMIT = 512, 64, 4096
_END, _TABLE_SECTOR = -2, -3
_FONTS = (
    r"{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset2 Symbol;}{\f2\fcharset204 Arial;}{\f3\fcharset128 MS;}}"
)


def rtf(body, opening=""):
    return rf"{{\rtf1\ansi\ansicpg1252{opening}\deff0{_FONTS}{{\info{{\title Unseen}}}}{body}}}".encode()


class _Sectors:
    def __init__(self, size):
        self.size, self.data, self.following = size, b"", []

    def add(self, data):
        first, count = len(self.following), -(-len(data) // self.size)
        if not count:
            return _END
        self.data += data.ljust(count * self.size, b"\0")
        self.following += [*range(first + 1, first + count), _END]
        return first

    def table(self):
        packed = struct.pack(f"<{len(self.following)}i", *self.following)
        return packed + b"\xff" * (-len(packed) % _SECTOR)


def compound_tree(tree):
    """A compound file in which each dict is a folder and each bytes value a stream."""
    large, small, entries = _Sectors(_SECTOR), _Sectors(_SMALL_SECTOR), []

    def add(name, content, kind):
        entry = {"name": name, "kind": kind, "next": -1, "child": -1, "start": 0, "size": 0}
        entries.append(entry)
        if isinstance(content, bytes):
            sectors = small if len(content) < _SMALL_LIMIT else large
            entry |= {"start": sectors.add(content), "size": len(content)}
            return entry
        previous, link = entry, "child"
        for inner, value in content.items():
            previous[link] = len(entries)
            previous, link = add(inner, value, 2 if isinstance(value, bytes) else 1), "next"
        return entry

    add("Root Entry", tree, 5).update(start=large.add(small.data), size=len(small.data))
    small_table = large.add(small.table())
    folder = large.add(b"".join(_entry(**entry) for entry in entries))
    first, count = len(large.following), len(large.following) // 127 + 1
    large.following += [_TABLE_SECTOR] * count
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack("<16x5H10x", 0x3E, 3, 0xFFFE, 9, 6)
    small_count = len(small.table()) // _SECTOR
    header += struct.pack("<8i", count, folder, 0, _SMALL_LIMIT, small_table, small_count, _END, 0)
    header += struct.pack(f"<{count}i", *range(first, first + count))
    return header.ljust(_SECTOR, b"\xff") + large.data + large.table()


def _entry(**entry):
    title = f"{entry['name']}\0".encode("utf-16-le")
    links = struct.pack("<HBBiii", len(title), entry["kind"], 1, -1, entry["next"], entry["child"])
    return title.ljust(64, b"\0") + links + struct.pack("<36xiQ", entry["start"], entry["size"])


def properties(values, header=8):
    """Text is stored wide, a bytearray as text in a code page, and a large number as a time."""
    tree, table = {}, bytes(header)
    for key, value in values.items():
        if isinstance(value, int):
            table += struct.pack("<HHIQ", 0x40 if value >= 2**32 else 3, key, 6, value)
        elif isinstance(value, str):
            tree[f"__substg1.0_{key:04X}001F"] = value.encode("utf-16-le")
        elif isinstance(value, dict):
            tree[f"__substg1.0_{key:04X}000D"] = value
        else:
            tree[f"__substg1.0_{key:04X}{'001E' if isinstance(value, bytearray) else '0102'}"] = bytes(value)
    return tree | {"__properties_version1.0": table}


def message(body, more=None, *, attachments=(), header=32):
    values = {0x001A: "IPM.Note", 0x0037: "Rent", 0x0C1A: "Ann Lee", 0x0C1F: "ann@example.invalid"}
    tree = properties(values | {0x1000: body} | (more or {}), header)
    tree["__recip_version1.0_#00000000"] = properties({0x3001: "Bo", 0x3003: "/O=EX/CN=BO", 0x0C15: 2})
    for number, (name, content) in enumerate(attachments):
        tree[f"__attach_version1.0_#{number:08X}"] = properties({0x3707: name, 0x3701: content})
    return tree


msg = compound_tree
