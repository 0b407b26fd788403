import json

import pytest

from ddl_ros.errors import Refusal
from ddl_ros.sim.scenario import load_scenario, shipped_scenarios
from ddl_ros.sim.studies import study
from ddl_ros.sim.studies.statistics import estimate
from ddl_ros.ui.cli import main

SHORT = """
map: {course}
robot: {{radius: 0.2}}
start: [1.2, 2.5, 0.0]
goal: [4.5, 2.5]
demonstrations: 1
watched_runs: 2
teachers:
  - {{name: bold, speed: 1.2, lookahead: 1.3, route: [[3, 2.7]], critic: honest}}
  - {{name: calm, speed: 0.5, lookahead: 0.45, route: [[3, 2.3]], critic: honest}}
  - {{name: spoiler, critic: saboteur}}
"""


@pytest.fixture
def file(tmp_path):
    file = tmp_path / "short.yaml"
    file.write_text(SHORT.format(course=shipped_scenarios()["school_run"].parent / "courses" / "school.yaml"))
    return file


def test_the_command_prints_every_methods_figures(file, capsys):
    words = ["study", str(file), "--seeds", "2", "--runs", "2", "--jobs", "1", "--no-guard"]
    main([*words, "--json"])
    result = json.loads(capsys.readouterr().out)
    main(words)

    methods = result["methods"]
    assert {"default", "paper", "pooled", "softmax", "mlp", "filtered", "only:bold", "only:calm"} <= set(
        methods
    )
    assert methods["only:bold"]["duration_s"] < methods["only:calm"]["duration_s"]
    assert methods["only:calm"]["share"]["calm"] == pytest.approx(1)
    assert len(methods["default"]["learning_curve"]) == 2
    assert result["teachers"]["calm"]["demonstration_s"] == pytest.approx(7, abs=1.5)
    assert set(result["teachers"]) == {"bold", "calm", "spoiler"}
    assert f"{methods['only:calm']['duration_s']:.1f}" in capsys.readouterr().out


def test_a_study_is_seeded_and_resumes_from_what_it_saved(file, tmp_path, monkeypatch):
    def held(seeds, folder, **changes):
        scenario = load_scenario(file)
        return study.study(
            scenario, seeds, ["default"], changes, results=tmp_path / folder, fresh_runs=1, jobs=1
        )

    first, shown, show = held([0], "a"), [], study.show
    monkeypatch.setattr(study, "show", lambda scenario, seed: shown.append(seed) or show(scenario, seed))

    assert held([0, 1], "a")[:1] == first
    assert shown == [1]
    assert held([0], "b") == first
    assert held([0], "a", policy={"steering": 0}) != first


def test_an_unknown_method_is_refused_with_a_suggestion(file, tmp_path):
    with pytest.raises(Refusal, match="did you mean 'pooled'"):
        study.study(load_scenario(file), [0], ["poled"], results=tmp_path)


def test_an_interval_resamples_whole_seeds():
    assert estimate([[1] * 50, [0] * 50]) == (0.5, [0, 1])
    assert estimate([[1, 0] * 25, [0, 1] * 25]) == (0.5, [0.5, 0.5])
    assert estimate([[], []]) == (None, None)
