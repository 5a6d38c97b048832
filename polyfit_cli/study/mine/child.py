"""The process in which one file is graded. It only calls the function; its parent judges.

It replies in lines of JSON: `[]` once the file has loaded, then the weights for each problem.
A string is a fault, and ends the reply. It imports little, because every file pays for that.
"""

import json
import os
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path

from polyfit_cli.core.arrays import Floats
from polyfit_cli.errors import KeyFault
from polyfit_cli.study.mine.family import end_with
from polyfit_cli.study.mine.function import explain, from_file

QUESTION, REPLY = "question.pickle", "reply.jsonl"


def main(folder: Path) -> None:
    parent, path, name, problems = pickle.loads((folder / QUESTION).read_bytes())
    end_with(parent)
    sys.argv = [str(path)]
    sys.dont_write_bytecode = True  # no __pycache__ beside the file
    with (folder / REPLY).open("w", encoding="ascii") as reply:
        for answer in _answers(path, name, problems):
            print(json.dumps(answer), file=reply, flush=True)
    os._exit(0)  # without waiting for threads that the file left running


def _answers(
    path: Path, name: str | None, problems: list[tuple[Floats, Floats, float]]
) -> Iterator[list[float] | str]:
    try:
        function = from_file(path, name)
        yield []
        for arguments in problems:
            if (weights := function(*arguments)) is None:
                yield str(function.fault)
                return
            yield weights.tolist()
    except KeyFault as fault:
        yield fault.problem
    except BaseException as error:
        yield explain(error, str(path))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
