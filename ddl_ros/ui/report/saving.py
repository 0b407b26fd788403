"""Writing the report to a file."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ddl_ros.errors import Refusal
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.store.scratch import scratch_folder
from ddl_ros.ui.report.comparison import comparison_of
from ddl_ros.ui.report.page import page_of

MARK = b"<title>What the robot has learnt"


def save_report(knowledge: Path, output: Path) -> None:
    def page() -> str:
        with KnowledgeFile(knowledge) as file:
            return page_of(file)

    _save(page, output)


def save_comparison(knowledge: Sequence[Path], output: Path) -> None:
    _save(lambda: comparison_of(knowledge), output)


def _save(page: Callable[[], str], output: Path) -> None:
    """Write the page whole or not at all. An earlier report is replaced; no other file ever is."""
    try:
        if output.exists() and not _is_replaceable(output):
            raise Refusal(f"{output} exists and is not a report; choose another name with --output")
        text = page()
        output.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(output.parent) as folder:
            draft = folder / "report"
            draft.write_text(text, encoding="utf-8", errors="replace")
            draft.replace(output)
    except OSError as error:
        raise Refusal(f"cannot write {output}: {error.strerror}") from error


def _is_replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(1000)
    return not start or MARK in start
