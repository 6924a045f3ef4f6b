"""A small fictional folder, and filling its table through the real command."""

from support import table_worker
from support.commands import loccit, write_tree
from support.orders import answer_orders

FILES = {
    "alder.txt": "Supply agreement with Alder.\n\nfee: EUR 1,200.50\nends: 1 March 2027\nconsent: yes\n",
    "birch.txt": "Hosting agreement with Birch.\n\nfee: EUR 300\nconsent: no?\n",
    "cedar.txt": "Licence from Cedar.\n\nfee: [***]\nends: 2028-05-31\nconsent: yes\n",
}
COLUMNS = """\
- {id: fee, type: money, question: "What is the fee?"}
- {id: ends, type: date, question: "When is it that the agreement ends?"}
- {id: consent, type: yes_no, question: "Does assigning it need consent?"}
"""


def folder_with_columns(tmp_path, files=FILES, columns=COLUMNS):
    write_tree(tmp_path, {"columns.yaml": columns})
    return write_tree(tmp_path / "deals", files), ("--columns", tmp_path / "columns.yaml")


def filled(folder, *flags, worker=table_worker.reply_to, seen=None):
    """The table's JSON, after `worker` has answered every order."""
    result = loccit("table", folder, *flags, "--yes", "--worker", "host", "--json", expect=None)
    assert result.out, result.err
    return (
        answer_orders(result.json["run"], worker, seen=seen).summary if "run" in result.json else result.json
    )


def cell_of(table, path, column):
    return next(row for row in table["rows"] if row["path"] == path)["cells"][column]


def grid_of(table):
    return {r["path"]: [c["value"] or c["state"] for c in r["cells"].values()] for r in table["rows"]}


def changing(column, stages=("table-read", "table-look"), **fields):
    """A worker that is honest but for these fields of one column's cells."""

    def worker(text):
        reply = table_worker.reply_to(text)
        if table_worker.parse_order(text).stage in stages:
            for cell in (cell for answer in reply["answers"] for cell in answer["cells"]):
                cell.update(fields if cell["id"] == column else {})
        return reply

    return worker
