import pytest


@pytest.fixture
def open_panel(request, graph, monkeypatch):
    """Opens panels offscreen, in the graph's domain, and closes them afterwards."""
    if not request.config.pluginmanager.has_plugin("pytestqt.plugin"):
        pytest.skip("needs pytest-qt, and the system libraries for Qt that docs/guides/install.md lists")
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    from panel_user import PanelUser

    qtbot, users = request.getfixturevalue("qtbot"), []

    def opened(**options):
        users.append(PanelUser(qtbot, graph, **options))
        return users[-1]

    yield opened
    for user in users:
        user.panel.close()
