"""What keeps the source easy to find one's way in."""

import ast
from collections import Counter, defaultdict
from pathlib import Path

SOURCE = Path(__file__).parents[1] / "ddl_ros"
MODULES = [path.relative_to(SOURCE) for path in sorted(SOURCE.rglob("*.py")) if path.name != "__init__.py"]
MOST_MODULES = 20


def test_no_two_classes_share_a_name():
    homes = defaultdict(list)
    for module in MODULES:
        for node in ast.walk(ast.parse((SOURCE / module).read_bytes())):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(str(module))
    assert homes["Refusal"] == ["errors.py"]
    assert {name: modules for name, modules in homes.items() if len(modules) > 1} == {}


def test_no_folder_but_the_commands_is_crowded():
    sizes = Counter(str(module.parent) for module in MODULES)
    assert sizes.pop("ui/commands")
    assert {folder: size for folder, size in sizes.items() if size > MOST_MODULES} == {}
