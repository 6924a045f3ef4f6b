"""CPU time to list, hash, mask and outline Python's standard library, and which lines get masked."""

import argparse
import shutil
import sysconfig
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from loccit.sources._hashing import hash_file
from loccit.sources._inventory import take_inventory
from loccit.sources._secrets import mask_secrets
from loccit.sources._symbols import outline
from loccit.sources._text import read_text


def timed(label, paths, work):
    started = time.process_time()
    result = work()
    seconds = time.process_time() - started
    megabytes = sum(path.stat().st_size for path in paths) / 1e6
    print(f"{label}: {len(paths)} files, {megabytes:.1f} MB, {seconds:.2f} s")
    return result


def measure_inventory(modules):
    paths = list(islice(cycle(modules), 2000))
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        for number, path in enumerate(paths):
            (root / str(number // 50)).mkdir(exist_ok=True)
            shutil.copy(path, root / str(number // 50) / f"{number}.py")
        timed(
            "list and hash",
            paths,
            lambda: [hash_file(root / file.path) for file in take_inventory(root).files],
        )


def measure_masking(label, paths):
    texts = [read_text(path) for path in paths]
    masked = timed(f"mask {label}", paths, lambda: [mask_secrets(text) for text in texts])
    lines = list(zip("\n".join(texts).split("\n"), "\n".join(masked).split("\n"), strict=True))
    changed = [before.strip() for before, after in lines if before != after]
    print(f"  lines masked: {len(changed)} of {len(lines)}", *(line[:80] for line in changed), sep="\n    ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="folder with contracts/")
    data = parser.parse_args().data
    library = Path(sysconfig.get_path("stdlib"))
    modules = sorted(
        path for path in library.rglob("*.py") if not {"site-packages", "test"} & set(path.parts)
    )
    measure_inventory(modules)
    measure_masking("the standard library", modules)
    measure_masking("contracts", sorted((data / "contracts").iterdir()))
    sample = modules[:: max(1, len(modules) // 200)][:200]
    texts = [read_text(path) for path in sample]
    timed("outline", sample, lambda: [outline("module.py", text) for text in texts])


if __name__ == "__main__":
    main()
