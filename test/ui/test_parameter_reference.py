import re

import pytest

from ddl_ros.bringup.plan import read_parameter_file
from ddl_ros.runtime.settings.node_settings import NodeSettings, parse_parameters
from ddl_ros.schema import flatten
from ddl_ros.ui.parameter_reference import GENERATED, parameter_file


@pytest.mark.parametrize("name", GENERATED)
def test_the_generated_files_are_current(name, request):
    assert (request.config.rootpath / name).read_text() == GENERATED[name](), "run `make parameters`"


def test_the_parameter_file_with_everything_uncommented_gives_the_defaults(tmp_path):
    (tmp_path / "p.yaml").write_text(re.sub(r"(?m)^    # ", "    ", parameter_file()))
    given, defaults = read_parameter_file(tmp_path / "p.yaml")["policy_executor"], flatten(NodeSettings())
    assert set(given) == {*defaults, "use_sim_time"}
    assert flatten(parse_parameters(given)) == defaults
