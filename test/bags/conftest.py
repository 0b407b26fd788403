from contextlib import ExitStack

import pytest

from ddl_ros.bags.bag import find_files, open_bags
from ddl_ros.bags.importing import ImportOptions, read_demonstration


@pytest.fixture
def read_all():
    """Gives the demonstration and summary of each bag at some paths."""

    def read(*paths, teacher="ana", **options):
        with ExitStack() as stack:
            bags = [bag for files in find_files(paths) for bag in open_bags(files, stack)]
            return [read_demonstration(bag, ImportOptions(teacher, **options)) for bag in bags]

    return read


@pytest.fixture
def read(read_all):
    """Gives the demonstration of the one bag at a path."""

    def read_one(path, **options):
        ((demonstration, _),) = read_all(path, **options)
        return demonstration

    return read_one
